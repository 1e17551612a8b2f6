import type { Scope } from "./scope.ts";

/** Runs the tasks that share a key one at a time, in call order. */
export class KeyedQueue {
  /** For each busy key, the wake-ups of the tasks in line. The first is the running task's. */
  readonly #lines = new Map<string, Set<{ wake?: () => void }>>();

  async run<T>(key: string, scope: Scope, task: () => Promise<T>): Promise<T> {
    const line = this.#lines.get(key) ?? new Set();
    const place: { wake?: () => void } = {};
    this.#lines.set(key, line.add(place));
    try {
      if (line.size > 1) {
        await scope.wait<void>((resolve) => {
          place.wake = resolve;
          return undefined;
        });
      }
      return await task();
    } finally {
      line.delete(place);
      const [next] = line;
      if (next) next.wake?.();
      else this.#lines.delete(key);
    }
  }
}
