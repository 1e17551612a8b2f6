import type { GameServer } from "../game-server.ts";
import { LAST_ALLOCATED_ANNOTATION } from "../metadata-rules.ts";
import type { Duration } from "../wire/generated/messages.ts";
import { Allocate, Ready, Reserve, Shutdown } from "../wire/generated/methods.ts";
import type { Method } from "../wire/schema.ts";

/** What is known of a state call that awaits confirmation. */
export interface Progress {
  /** The GameServer just before the call was sent. */
  before: GameServer;
  /** The states seen since. */
  seen: Set<string>;
  elapsedMs: number;
}

export interface StateChange {
  action: string;
  method: Method;
  request: Partial<Duration>;
  /** Whether `now` proves that the change was stored, though the watch may have skipped its state. */
  shows(now: GameServer, progress: Progress): boolean;
}

/** The server is Unhealthy or on its way out, so the sidecar drops state calls. */
export function isEnding({ state, deletionTimestamp }: GameServer): boolean {
  return state === "Unhealthy" || state === "Shutdown" || deletionTimestamp !== 0;
}

function allocatedSince(now: GameServer, before: GameServer): boolean {
  return now.annotations[LAST_ALLOCATED_ANNOTATION] !== before.annotations[LAST_ALLOCATED_ANNOTATION];
}

export function isUnchanged(now: GameServer, before: GameServer): boolean {
  return now.state === before.state && !allocatedSince(now, before);
}

export const READY: StateChange = {
  action: "mark the GameServer Ready",
  method: Ready,
  request: {},
  // An allocator takes only Ready servers, unless it asks for one that is Allocated already.
  shows: (now, { before, seen }) =>
    now.state === "Ready" ||
    (now.state === "Allocated" &&
      (before.state !== "Allocated" || seen.has("RequestReady") || allocatedSince(now, before))),
};

export const ALLOCATE: StateChange = {
  action: "mark the GameServer Allocated",
  method: Allocate,
  request: {},
  shows: (now, { before }) => now.state === "Allocated" || allocatedSince(now, before),
};

export const SHUTDOWN: StateChange = {
  action: "shut the GameServer down",
  method: Shutdown,
  request: {},
  shows: isEnding,
};

export function reservation(seconds: number): StateChange {
  return {
    action: "reserve the GameServer",
    method: Reserve,
    request: { seconds },
    shows(now, { before, elapsedMs }) {
      if (now.state === "Reserved") return true;
      const mayHaveLapsed = seconds > 0 && elapsedMs >= seconds * 1000;
      return mayHaveLapsed && now.state !== before.state && ["RequestReady", "Ready"].includes(now.state);
    },
  };
}
