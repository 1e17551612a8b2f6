import type { AgonesClient } from "#sdk";
import type { Logger } from "../support/log.ts";
import type { GameServerView } from "./game-server-view.ts";

/** What the parts of a running monitor share. */
export interface MonitorContext {
  sdk: AgonesClient;
  view: GameServerView;
  log: Logger;
  signal: AbortSignal;
}

/** The sidecar stores a write 500 ms after it acknowledges it. One that is not lost shows within this time. */
export const SETTLE_MS = 1500;

/** A call is decided on what was true just before, so it must not wait long for the sidecar. */
export const CALL_TIMEOUT_MS = 1000;
