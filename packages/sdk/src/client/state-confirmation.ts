import { AgonesError } from "../errors.ts";
import type { GameServer } from "../game-server.ts";
import type { Scope } from "./scope.ts";
import type { Session } from "./session.ts";
import { isEnding, isUnchanged, READY, SHUTDOWN, type StateChange } from "./state-changes.ts";
import { UpdateFeed } from "./update-feed.ts";

/**
 * How long to wait before resending: two of the sidecar's 500 ms flushes. If only the connection broke, the
 * sidecar still has the call and stores it within this time.
 */
const SETTLE_MS = 1000;
/** Resending Shutdown does no harm, so this pause only keeps a failing sidecar from being flooded. */
const SHUTDOWN_PAUSE_MS = 50;

/** How a confirmed state call is sent, in order with the client's other state calls. */
export interface StateChannel {
  inTurn<T>(task: () => Promise<T>): Promise<T>;
  /** Sends the call. It never repeats an attempt that may have reached the sidecar. */
  send(): Promise<void>;
  /**
   * Sends the newest call for this state, so that a later reservation keeps its duration. It makes only one
   * attempt, because after another outage the read that showed a resend to be safe would be out of date.
   */
  resend(): Promise<void>;
  /** Whether a call for another state has been sent since. */
  replaced(): boolean;
}

/**
 * Sends a state call and waits until the GameServer shows it. If the sidecar may have lost the call, Shutdown
 * is always resent. Other calls are resent only if the GameServer has not changed, because a second Ready
 * would offer a server with a live match for allocation again.
 */
export async function confirmState(
  session: Session,
  scope: Scope,
  change: StateChange,
  channel: StateChannel,
): Promise<void> {
  const seen = new Set<string>();
  let before: GameServer | undefined;
  let sentAt = 0;
  let shown = false;
  let failure: AgonesError | undefined;

  const observe = (now: GameServer): void => {
    // The watch can lag behind the read that gave `before`.
    if (!before || shown || Number(now.generation) < Number(before.generation)) return;
    seen.add(now.state);
    shown = change.shows(now, { before, seen, elapsedMs: Date.now() - sentAt });
    if (isEnding(now)) failure ??= finalStateError(now);
  };
  const decided = (now: GameServer): boolean => {
    observe(now);
    if (channel.replaced()) failure ??= aborted("a later state call replaced it");
    return shown || failure !== undefined;
  };
  const feed = new UpdateFeed(session.hub, scope, observe);

  /** Resolves to true if the sidecar acknowledged the call, or if the call no longer needs to be sent. */
  const sendIfSafe = async (): Promise<boolean> => {
    await feed.waitUntilLive();
    const now = await session.readGameServer(scope);
    const first = !before;
    if (!before) {
      if (change !== SHUTDOWN && isEnding(now)) throw finalStateError(now);
      before = now;
      sentAt = Date.now();
    } else if (decided(now) || (change === READY && now.state === "RequestReady")) return true;
    else if (change !== SHUTDOWN && !isUnchanged(now, before)) throw aborted(changedMeanwhile(now));
    return (first ? channel.send() : channel.resend()).then(
      () => true,
      (error: AgonesError) => (error.code === "UNAVAILABLE" ? false : Promise.reject(error)),
    );
  };

  for (;;) {
    const delivered = await channel.inTurn(sendIfSafe);
    if (delivered && !shown && !failure) await feed.until((now) => decided(now) || feed.interrupted);
    if (!shown && !failure) await feed.until(decided, change === SHUTDOWN ? SHUTDOWN_PAUSE_MS : SETTLE_MS);
    if (shown) return;
    if (failure) throw failure;
  }
}

function finalStateError({ state, deletionTimestamp }: GameServer): AgonesError {
  const condition = deletionTimestamp === 0 ? state : "being deleted";
  return new AgonesError("FAILED_PRECONDITION", `the GameServer is ${condition}, and its state is final`);
}

function aborted(reason: string): AgonesError {
  return new AgonesError("ABORTED", reason);
}

function changedMeanwhile({ state }: GameServer): string {
  return `the connection to the sidecar was lost and the GameServer changed meanwhile (it is ${state}), so the call was not sent again`;
}
