import type { GameServer } from "../game-server.ts";
import { LAST_ALLOCATED_ANNOTATION } from "../metadata-rules.ts";
import type { Duration } from "../wire/generated/messages.ts";
import { Allocate, Ready, Reserve, Shutdown } from "../wire/generated/methods.ts";
import type { Method } from "../wire/schema.ts";

/** What has been observed since a state call was sent, for deciding whether it took effect. */
export interface Progress {
  /** The GameServer just before the call was sent. */
  before: GameServer;
  /** The states seen since the call was sent. */
  seen: Set<string>;
  elapsedMs: number;
}

export interface StateChange {
  action: string;
  method: Method;
  request: Partial<Duration>;
  /** Whether `now` proves that the change was stored. The watch may have skipped the requested state itself. */
  shows(now: GameServer, progress: Progress): boolean;
}

/** Whether the server is Unhealthy, shut down or being deleted. The sidecar then ignores state calls. */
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
  // Allocators take Ready servers, so a move to Allocated proves that the server was Ready. For one that was
  // Allocated already, it takes a RequestReady or a new allocation to show that anything happened.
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
      const mayHaveExpired = seconds > 0 && elapsedMs >= seconds * 1000;
      return mayHaveExpired && now.state !== before.state && ["RequestReady", "Ready"].includes(now.state);
    },
  };
}
