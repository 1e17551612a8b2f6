import { KeyedQueue } from "./keyed-queue.ts";
import type { Scope } from "./scope.ts";
import { nowMs } from "./timer.ts";

/** The sidecar stores each kind of write this long after the first write of that kind. */
const FLUSH_MS = 500;
/** Enough for the sidecar to learn the GameServer's new version between two flushes. */
const GAP_MS = 40;

export type WriteKind = "label" | "annotation" | "counter" | "list";

/** Two kinds that flush at the same moment conflict, and one waits another 500 ms. This keeps their flushes apart. */
export class FlushSpacing {
  readonly #queue = new KeyedQueue();
  /** When each kind's latest batch began. */
  readonly #begunAt = new Map<WriteKind, number>();

  /** Resolves when a write of this kind may be sent. Only the first write of a batch can have to wait. */
  async turn(kind: WriteKind, scope: Scope): Promise<void> {
    const hasBegun = (): boolean => nowMs() - (this.#begunAt.get(kind) ?? -Infinity) < FLUSH_MS;
    if (hasBegun()) return;
    await this.#queue.run("", scope, async () => {
      if (hasBegun()) return;
      const waitMs = Math.max(...this.#begunAt.values()) + GAP_MS - nowMs();
      if (waitMs > 0) await scope.sleep(waitMs);
      this.#begunAt.set(kind, nowMs());
    });
  }
}
