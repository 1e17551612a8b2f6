import { AgonesError, messageOf } from "../errors.ts";
import type { AllocationTracker } from "./allocation-tracker.ts";
import { report } from "./callbacks.ts";
import type { Scope } from "./scope.ts";
import type { Session } from "./session.ts";
import { ALLOCATE, hasEnded, isOffered, KEEP_ALLOCATED, READY, type StateChange } from "./state-changes.ts";
import type { SentCall, StateSender } from "./state-sender.ts";
import { nowMs, startTimer } from "./timer.ts";
import { UpdateFeed } from "./update-feed.ts";
import { delaysWrites, SETTLE_MS } from "./write-delay.ts";

/** How long a sent Ready is guarded once its caller has gone. A match is at stake, so this outlasts a restart. */
const GUARD_MS = 60_000;
const RESEND_PAUSE_MS = 20;
/** How long other state calls are held up while the watch catches up with a read. */
const CATCH_UP_MS = 100;

/**
 * One `ready({ after })`. It sends Ready only while that match is the latest allocation. The sidecar would store Ready
 * over an allocation that arrives while it is queued, so in that case this takes it back with Allocate.
 */
export class ReadyAfter {
  readonly #session: Session;
  readonly #sender: StateSender;
  readonly #tracker: AllocationTracker;
  readonly #allocatedAt: string;
  readonly #caller: Scope;
  /** Outlives the caller once Ready may have been sent. */
  readonly #guard: Scope;
  readonly #feed: UpdateFeed;
  /** The last call sent from here. */
  #own: SentCall | undefined;
  /** Whether the server has been seen to be offered, with no newer allocation, since Ready was sent. */
  #isStored = false;
  #isSending = false;

  constructor(
    session: Session,
    sender: StateSender,
    tracker: AllocationTracker,
    caller: Scope,
    allocatedAt: string,
  ) {
    this.#session = session;
    this.#sender = sender;
    this.#tracker = tracker;
    this.#allocatedAt = allocatedAt;
    this.#caller = caller;
    this.#guard = session.lifetime.child(Infinity);
    this.#feed = new UpdateFeed(session.hub, this.#guard, (gameServer) => {
      this.#isStored ||= gameServer === tracker.current && isOffered(gameServer) && !this.#isOutdated;
    });
    sender.onSend(this.#guard, () => this.#feed.wake());
  }

  /** Without `confirm`, it resolves once Ready is acknowledged, and guards the call in the background. */
  run(confirm: boolean): Promise<void> {
    const [caller, guard] = [this.#caller, this.#guard];
    const giveUp = (): void =>
      guard.end(new AgonesError("DEADLINE_EXCEEDED", "the sidecar did not store it in time"));
    caller.onEnd(() => {
      caller.lastFailure ??= guard.lastFailure;
      caller.mayHaveWritten ||= guard.mayHaveWritten;
      if (this.#isSending || guard.mayHaveWritten) guard.onEnd(startTimer(GUARD_MS, giveUp));
      else guard.end(caller.reason);
    });
    return caller.wait<void>((resolve, reject) => {
      const onSent = (failure: AgonesError | undefined): void => {
        if (confirm) return;
        if (failure) reject(failure);
        else resolve();
      };
      const fail = (cause: unknown): void => {
        if (!caller.reason) reject(cause);
        else if (guard.mayHaveWritten && !this.#session.lifetime.reason && !this.#isReplaced) {
          const message = `Could not make sure that Ready undoes no allocation: ${messageOf(cause)}.`;
          report(new AgonesError("UNKNOWN", message, { cause }));
        }
      };
      void this.#session.queue
        .run("ready after", guard, () => this.#offer(onSent))
        .then(resolve, fail)
        .finally(() => guard.end());
      return undefined;
    });
  }

  get #isOutdated(): boolean {
    return !this.#tracker.isLatest(this.#allocatedAt);
  }

  get #isReplaced(): boolean {
    return this.#own !== undefined && this.#sender.newest !== this.#own;
  }

  get #hasEnded(): boolean {
    const { lastSeen } = this.#session;
    return lastSeen !== undefined && hasEnded(lastSeen);
  }

  async #offer(onSent: (failure: AgonesError | undefined) => void): Promise<void> {
    const feed = this.#feed;
    const isDecided = (): boolean => this.#isStored || this.#isOutdated || this.#hasEnded || this.#isReplaced;
    for (let done = false; !done; ) {
      await this.#awaitEarlierCall();
      await feed.waitUntilLive();
      let failure: AgonesError | undefined;
      const sent = await this.#sender.inTurn(this.#guard, async () => {
        const now = await this.#session.readGameServer(this.#guard);
        if (this.#tracker.isBehind) {
          await feed.until(() => !this.#tracker.isBehind, CATCH_UP_MS);
          return false;
        }
        this.#isStored = (this.#own && this.#isStored) || (isOffered(now) && !this.#isOutdated);
        done = isDecided() || this.#caller.reason !== undefined;
        if (done || this.#earlierCallSettlesInMs() > 0) return false;
        failure = await this.#send(READY);
        return true;
      });
      if (!sent) continue;
      if (!this.#own) {
        await this.#guard.sleep(RESEND_PAUSE_MS);
        continue;
      }
      onSent(failure);
      if (!failure) await feed.until(() => isDecided() || feed.interrupted);
      // If only the connection broke, the sidecar still has the call. So wait for that before a resend.
      await feed.until(isDecided, SETTLE_MS);
      done = isDecided();
    }
    if (!this.#own || this.#hasEnded) return;
    this.#assertNotReplaced();
    if (this.#isStored) this.#own.confirmed = true;
    else if (this.#isOutdated) await this.#keepAllocated();
  }

  /** A queued call could be taken for this one, and an Allocate may yet turn out to have hidden an allocation. */
  async #awaitEarlierCall(): Promise<void> {
    const waitMs = this.#earlierCallSettlesInMs();
    if (waitMs > 0) await this.#feed.until(() => this.#isOutdated || this.#hasEnded, waitMs);
  }

  #earlierCallSettlesInMs(): number {
    const { newest } = this.#sender;
    const { lastSeen } = this.#session;
    if (!newest || this.#own || (lastSeen && !delaysWrites(lastSeen))) return 0;
    if (newest.confirmed && newest.change.method !== ALLOCATE.method) return 0;
    return Math.ceil(newest.sentAt + SETTLE_MS - nowMs());
  }

  /** Allocate replaces a Ready that is still queued, and corrects one that was stored. Repeating it harms no match. */
  async #keepAllocated(): Promise<void> {
    const isKept = (): boolean => this.#session.lastSeen?.state === "Allocated" || this.#hasEnded;
    for (;;) {
      const failure = await this.#sender.inTurn(this.#guard, () => {
        this.#assertNotReplaced();
        return this.#send(KEEP_ALLOCATED);
      });
      if (failure) {
        await this.#guard.sleep(RESEND_PAUSE_MS);
        continue;
      }
      await this.#feed.until(() => this.#hasEnded || (isKept() && !this.#tracker.awaitsRestamp), SETTLE_MS);
      await this.#session.readGameServer(this.#guard);
      if (isKept()) return;
    }
  }

  /** Makes one attempt, since Ready is safe only straight after a read. Resolves to the error of a broken connection. */
  async #send(change: StateChange): Promise<AgonesError | undefined> {
    const attempt = this.#guard.child(this.#session.callTimeoutMs);
    this.#isSending = true;
    try {
      await this.#sender.send(attempt, change, "no-retry");
      return undefined;
    } catch (error) {
      const isOutage =
        error instanceof AgonesError && ["UNAVAILABLE", "DEADLINE_EXCEEDED"].includes(error.code);
      if (!isOutage || this.#guard.reason) throw error;
      return error;
    } finally {
      attempt.end();
      this.#isSending = false;
      this.#guard.mayHaveWritten ||= attempt.mayHaveWritten;
      if (attempt.mayHaveWritten) this.#own = this.#sender.newest;
    }
  }

  #assertNotReplaced(): void {
    if (this.#isReplaced) throw new AgonesError("ABORTED", "a later state call replaced it");
  }
}
