import { AgonesError } from "../errors.ts";
import type { Scope } from "./scope.ts";
import type { Session } from "./session.ts";

/**
 * Makes an iterator of what `produce` pushes, until its scope ends. `produce` runs at `start`, or else at the first
 * `next()`. This is not an async generator, because a generator's `return()` would wait for a pending `next()`.
 */
export function iterate<T>(
  session: Session,
  signal: AbortSignal | undefined,
  maxBacklog: number,
  produce: (scope: Scope, push: (value: T) => void) => void,
): { iterator: AsyncIterableIterator<T>; start(): void } {
  const backlog: T[] = [];
  const readers: (() => void)[] = [];
  let scope: Scope | undefined;
  let finished = false;

  const start = (): Scope => {
    if (scope) return scope;
    scope = session.lifetime.child(Infinity, signal);
    produce(scope, (value) => {
      if (backlog.push(value) > maxBacklog) backlog.shift();
      readers.shift()?.();
    });
    scope.onEnd(() => {
      backlog.length = 0;
      for (const wake of readers.splice(0)) wake();
    });
    return scope;
  };

  const iterator: AsyncIterableIterator<T> = {
    async next(): Promise<IteratorResult<T>> {
      while (!finished) {
        const { reason } = start();
        const value = backlog.shift();
        if (value) return { done: false, value };
        if (!reason) await new Promise<void>((wake) => readers.push(wake));
        else {
          finished = true;
          if (signal?.aborted)
            throw new AgonesError("CANCELLED", "The watch was aborted.", { cause: signal.reason });
        }
      }
      return { done: true, value: undefined };
    },
    async return(): Promise<IteratorResult<T>> {
      finished = true;
      scope?.end();
      return { done: true, value: undefined };
    },
    [Symbol.asyncIterator]: () => iterator,
  };
  return { iterator, start };
}
