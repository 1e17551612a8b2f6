import type { Scope } from "./scope.ts";

/** Runs the tasks that share a key one at a time, in call order. */
export class KeyedQueue {
  /** For each busy key, its tasks in order. The first is running, and each of the others waits for `wake`. */
  readonly #queues = new Map<string, Set<{ wake?: () => void }>>();

  async run<T>(key: string, scope: Scope, task: () => Promise<T>): Promise<T> {
    const queue = this.#queues.get(key) ?? new Set();
    const entry: { wake?: () => void } = {};
    this.#queues.set(key, queue.add(entry));
    try {
      if (queue.size > 1) {
        await scope.wait<void>((resolve) => {
          entry.wake = resolve;
          return undefined;
        });
      }
      return await task();
    } finally {
      queue.delete(entry);
      const [next] = queue;
      if (next) next.wake?.();
      else this.#queues.delete(key);
    }
  }
}
