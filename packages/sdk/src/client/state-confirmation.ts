import { AgonesError } from "../errors.ts";
import type { GameServer } from "../game-server.ts";
import type { Scope } from "./scope.ts";
import type { Session } from "./session.ts";
import {
  isEnding,
  isOffered,
  isUnchanged,
  type Progress,
  READY,
  SHUTDOWN,
  type StateChange,
} from "./state-changes.ts";
import type { SentCall, StateSender } from "./state-sender.ts";
import { nowMs } from "./timer.ts";
import { UpdateFeed } from "./update-feed.ts";
import { isOlder, SETTLE_MS } from "./write-delay.ts";

/** Resending Shutdown does no harm, so this pause only keeps a failing sidecar from being flooded. */
const SHUTDOWN_PAUSE_MS = 50;

/**
 * One confirmed state call. The sidecar overwrites whatever state it finds when it stores a call, so the call is
 * confirmed only once it has left the sidecar's queue, where it could still undo an allocation.
 *
 * If the sidecar may have lost the call, Shutdown is always resent. Other calls are resent only if the GameServer
 * has not changed, because a second Ready would offer a server with a live match for allocation again.
 */
export class StateConfirmation {
  readonly #session: Session;
  readonly #sender: StateSender;
  readonly #scope: Scope;
  readonly #change: StateChange;
  readonly #feed: UpdateFeed;
  /** Undefined until the first read. */
  #progress: (Omit<Progress, "elapsedMs"> & { latest: GameServer; startedAt: number }) | undefined;
  /** The client's newest call at the first read, unless this confirmation waits for that very call. */
  #earlier: SentCall | undefined;
  /** The call that this confirmation sent last, or waits for in place of its own. */
  #own: SentCall | undefined;
  #sending = false;
  #outcome: "confirmed" | AgonesError | undefined;

  constructor(session: Session, sender: StateSender, scope: Scope, change: StateChange) {
    this.#session = session;
    this.#sender = sender;
    this.#scope = scope;
    this.#change = change;
    this.#feed = new UpdateFeed(session.hub, scope, (gameServer) => this.#observe(gameServer));
    sender.onSend(scope, () => this.#feed.wake());
  }

  async run(): Promise<void> {
    const feed = this.#feed;
    const decided = (): boolean => this.#decide(false);
    const mayBeLost = (): boolean => feed.interrupted || this.#progress?.mayBeLost === true;
    while (!this.#outcome) {
      await this.#sender.inTurn(this.#scope, () => this.#readAndSend());
      if (!decided()) await feed.until(() => decided() || mayBeLost() || this.#evidence() !== undefined);
      // If only the connection broke, the sidecar still has the call. So wait as long before a resend.
      const resendPauseMs = this.#change === SHUTDOWN ? SHUTDOWN_PAUSE_MS : SETTLE_MS;
      if (!decided()) await feed.until(decided, mayBeLost() ? resendPauseMs : this.#settlesInMs());
    }
    if (this.#outcome !== "confirmed") throw this.#outcome;
  }

  /** The call whose landing is awaited, or a later one. Undefined if there was no need to send any. */
  get #call(): SentCall | undefined {
    const { newest } = this.#sender;
    return newest === this.#earlier ? undefined : newest;
  }

  async #readAndSend(): Promise<void> {
    const interrupted = await this.#feed.waitUntilLive();
    const settled = this.#settlesInMs() === 0;
    const now = await this.#session.readGameServer(this.#scope);
    const progress = this.#progress;
    if (!progress) return this.#start(now);
    progress.mayBeLost ||= interrupted;
    this.#observe(now);
    if (this.#decide(settled) || !progress.mayBeLost) return;
    const change = this.#change;
    if (change !== SHUTDOWN && (!settled || (change === READY && now.state === "RequestReady"))) return;
    if (change === READY && now.state === "Ready" && !this.#sender.mayBeQueued(now)) {
      this.#outcome = "confirmed";
    } else if (change !== SHUTDOWN && !isUnchanged(now, progress.before)) {
      this.#outcome = new AgonesError("ABORTED", changedMeanwhile(now));
    } else {
      // Resend the newest call, so that a later reservation keeps its duration. Make only one attempt, because
      // after another outage the read that showed a resend to be safe would be out of date.
      await this.#send(this.#call?.change ?? change, "no-retry", now);
    }
  }

  async #start(now: GameServer): Promise<void> {
    const change = this.#change;
    if (change !== SHUTDOWN && isEnding(now)) throw finalStateError(now);
    const { newest } = this.#sender;
    const queued = this.#sender.mayBeQueued(now) ? newest : undefined;
    const entered = new Set<string>();
    const progress = {
      before: now,
      latest: now,
      entered,
      skipped: false,
      mayBeLost: false,
      startedAt: nowMs(),
    };
    this.#progress = progress;
    if (change === READY && queued?.change === READY && isSameOffer(now, queued)) {
      // A second Ready could be stored separately, after the first has led to an allocation. Wait for the first.
      this.#own = queued;
      progress.mayBeLost = true;
      return;
    }
    this.#earlier = newest;
    if (change === READY && !queued && isOffered(now)) entered.add(now.state);
    else await this.#send(change, "once", now);
  }

  async #send(change: StateChange, repeat: "once" | "no-retry", fresh: GameServer): Promise<void> {
    let mayBeLost = false;
    this.#sending = true;
    try {
      await this.#sender.send(this.#scope, change, repeat, fresh);
    } catch (error) {
      if (!(error instanceof AgonesError) || error.code !== "UNAVAILABLE") throw error;
      mayBeLost = true;
    }
    this.#sending = false;
    this.#own = this.#call;
    Object.assign(this.#progress ?? {}, { mayBeLost });
  }

  #observe(now: GameServer): void {
    const progress = this.#progress;
    if (!progress || isOlder(now, progress.latest)) return;
    if (now.state !== progress.latest.state) progress.entered.add(now.state);
    progress.skipped ||= Number(now.generation) > Number(progress.latest.generation) + 1;
    progress.latest = now;
    if (!this.#sending) this.#decide(false);
  }

  #evidence(): ReturnType<StateChange["evidence"]> {
    if (!this.#progress) return undefined;
    const { latest, startedAt } = this.#progress;
    // A later reservation decides how long this one lasts.
    const newest = this.#call?.change;
    const change = newest?.method === this.#change.method ? newest : this.#change;
    return change.evidence(latest, { ...this.#progress, elapsedMs: nowMs() - startedAt });
  }

  #settlesInMs(): number {
    return Math.max(Math.ceil((this.#call?.sentAt ?? -Infinity) + SETTLE_MS - nowMs()), 0);
  }

  /** `settled` means that the GameServer was just read, and that the sidecar had had time to store the call. */
  #decide(settled: boolean): boolean {
    if (this.#outcome || !this.#progress) return this.#outcome !== undefined;
    const { latest } = this.#progress;
    const call = this.#call;
    const replaced = call !== undefined && call.change.method !== this.#change.method;
    const evidence = this.#evidence();
    // Another queued call may have caused what looks like proof. But nothing can follow the end of a server.
    const isProven =
      evidence === "proof" && (!call || (call === this.#own && call.alone) || this.#change === SHUTDOWN);
    if (replaced && !(evidence && this.#change === SHUTDOWN)) {
      this.#outcome = new AgonesError("ABORTED", "a later state call replaced it");
    } else if (isProven || (evidence && settled) || call?.confirmed) {
      this.#outcome = "confirmed";
      if (call && call === this.#own) call.confirmed = true;
    } else if (isEnding(latest)) this.#outcome = finalStateError(latest);
    return this.#outcome !== undefined;
  }
}

/** False once an allocation has taken up an earlier Ready, so that offering the server takes a new one. */
function isSameOffer(now: GameServer, { before }: SentCall): boolean {
  return now.state !== "Allocated" || (before !== undefined && isUnchanged(now, before));
}

function finalStateError({ state, deletionTimestamp }: GameServer): AgonesError {
  const condition = deletionTimestamp === 0 ? state : "being deleted";
  return new AgonesError("FAILED_PRECONDITION", `the GameServer is ${condition}, and its state is final`);
}

function changedMeanwhile({ state }: GameServer): string {
  return `the connection to the sidecar was lost and the GameServer changed meanwhile (it is ${state}), so the call was not sent again`;
}
