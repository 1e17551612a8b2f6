import { AgonesError } from "../errors.ts";
import type { GameServer } from "../game-server.ts";
import type { Scope } from "./scope.ts";
import type { WatchHub } from "./watch-hub.ts";

/** A confirming call's view of the watch. It is open before the write, so no restart goes unseen. */
export class UpdateFeed {
  readonly #hub: WatchHub;
  readonly #scope: Scope;
  #wake: (() => void) | undefined;
  #epoch = 0;

  /** `observe` sees every later update, even one that the next replaces at once. */
  constructor(hub: WatchHub, scope: Scope, observe: (gameServer: GameServer) => void = () => {}) {
    this.#hub = hub;
    this.#scope = scope;
    const update = (gameServer: GameServer): void => {
      observe(gameServer);
      this.#wake?.();
    };
    const outage = (error: AgonesError): void => {
      scope.lastFailure = error;
    };
    hub.subscribe(scope, { update, outage }, false);
  }

  /** Waits until the stream is live, and counts interruptions from then. Call it before each send. */
  async arm(): Promise<void> {
    await this.until(() => true);
    this.#epoch = this.#hub.epoch;
  }

  /** Whether the stream has been reopened since `arm`, so that the sidecar may have lost the write. */
  get interrupted(): boolean {
    return this.#hub.epoch !== this.#epoch;
  }

  /** Waits until the stream is live and `done` holds, or `limitMs` has passed. */
  async until(done: (gameServer: GameServer) => boolean, limitMs = Infinity): Promise<void> {
    const limit = this.#scope.child(limitMs);
    try {
      while (!(this.#hub.current && done(this.#hub.current))) {
        if (this.#hub.current && this.#scope.mayHaveWritten) this.#scope.lastFailure = NOT_SHOWN;
        await limit.wait<void>((resolve) => {
          this.#wake = resolve;
          return undefined;
        });
      }
    } catch (error) {
      if (this.#scope.reason || error !== limit.reason) throw error;
    } finally {
      limit.end();
    }
  }
}

const NOT_SHOWN = new AgonesError(
  "DEADLINE_EXCEEDED",
  "the sidecar took the write, but the GameServer does not show it. The sidecar's log says why",
);
