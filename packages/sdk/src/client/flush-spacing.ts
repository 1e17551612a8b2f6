import { KeyedQueue } from "./keyed-queue.ts";
import type { Scope } from "./scope.ts";
import { nowMs } from "./timer.ts";

/** The sidecar stores each kind of write this long after the first write of that kind. */
const FLUSH_MS = 500;
/** Enough for the sidecar to learn the GameServer's new version between two flushes. */
const GAP_MS = 40;
/** How long a write that is not acknowledged holds up the other kinds. */
const MAX_ACKNOWLEDGEMENT_MS = 100;

export type WriteKind = "label" | "annotation" | "counter" | "list";

/** Two kinds that flush at the same moment conflict, and one waits another 500 ms. This keeps their flushes apart. */
export class FlushSpacing {
  readonly #queue = new KeyedQueue();
  /** When each kind's latest batch began. */
  readonly #begunAt = new Map<WriteKind, number>();
  /** When the sidecar acknowledged the latest batch's first write or, until then, when the wait for that ends. */
  #gapFrom = -Infinity;

  /** Calls `send` when a write of this kind may be sent. Only the first write of a batch can have to wait. */
  async inTurn(kind: WriteKind, scope: Scope, send: () => Promise<void>): Promise<void> {
    const beginsBatch = await this.#waitForTurn(kind, scope);
    try {
      await send();
    } finally {
      // A write can reach the sidecar well after its turn, as when it needs a new connection in a busy process.
      if (beginsBatch) this.#gapFrom = nowMs();
    }
  }

  /** Resolves to whether the write begins a batch. */
  async #waitForTurn(kind: WriteKind, scope: Scope): Promise<boolean> {
    const hasBegun = (): boolean => nowMs() - (this.#begunAt.get(kind) ?? -Infinity) < FLUSH_MS;
    if (hasBegun()) return false;
    return this.#queue.run("", scope, async () => {
      if (hasBegun()) return false;
      const leftMs = (): number => this.#gapFrom + GAP_MS - nowMs();
      // An acknowledgement can bring the end forward, but never to less than one gap from now.
      while (leftMs() > 0) await scope.sleep(Math.min(leftMs(), GAP_MS));
      this.#begunAt.set(kind, nowMs());
      this.#gapFrom = nowMs() + MAX_ACKNOWLEDGEMENT_MS;
      return true;
    });
  }
}
