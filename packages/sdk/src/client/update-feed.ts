import { AgonesError } from "../errors.ts";
import type { GameServer } from "../game-server.ts";
import type { Scope } from "./scope.ts";
import type { WatchHub } from "./watch-hub.ts";

/** The watch, as used by a confirmed write. It opens before the write is sent, so it sees every restart. */
export class UpdateFeed {
  readonly #hub: WatchHub;
  readonly #scope: Scope;
  #wake: (() => void) | undefined;
  #epoch = 0;

  /** `observe` is called with every later update, even one that is replaced at once by the next. */
  constructor(hub: WatchHub, scope: Scope, observe?: (gameServer: GameServer) => void) {
    this.#hub = hub;
    this.#scope = scope;
    const update = (gameServer: GameServer): void => {
      observe?.(gameServer);
      this.wake();
    };
    const outage = (error: AgonesError): void => {
      scope.lastFailure = error;
    };
    hub.subscribe(scope, { update, outage }, false);
  }

  /** Makes `until` check its condition again. */
  wake(): void {
    this.#wake?.();
  }

  /** Waits until the stream is live, then returns `interrupted` and resets it. Call it before each send. */
  async waitUntilLive(): Promise<boolean> {
    await this.until(() => true);
    const { interrupted } = this;
    this.#epoch = this.#hub.epoch;
    return interrupted;
  }

  /** Whether the stream was reopened after `waitUntilLive`. If so, the sidecar may have lost the write. */
  get interrupted(): boolean {
    return this.#hub.epoch !== this.#epoch;
  }

  /** Waits until the stream is live and `done` holds, or `limitMs` has passed. */
  async until(done: () => boolean, limitMs = Infinity): Promise<void> {
    const limit = this.#scope.child(limitMs);
    try {
      while (!(this.#hub.current && done())) {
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
  "the sidecar acknowledged the write, but the GameServer does not show it. The sidecar's log says why",
);
