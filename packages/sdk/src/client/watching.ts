import type { CallOptions, WatchOptions } from "../api.ts";
import { AgonesError, invalidArgument } from "../errors.ts";
import type { GameServer } from "../game-server.ts";
import { copyGameServer } from "../wire/game-server.ts";
import { checkFunction } from "./arguments.ts";
import { callbackError, callSafely, type ErrorCallback, report } from "./callbacks.ts";
import type { Scope } from "./scope.ts";
import type { Session } from "./session.ts";

const MAX_BACKLOG = 64;

export function watchGameServer(
  session: Session,
  listener: (gameServer: GameServer) => unknown,
  onError?: ErrorCallback,
  options?: WatchOptions,
): () => void {
  checkFunction("the watch listener", listener);
  const scope = session.lifetime.child(Infinity, options?.signal);
  session.hub.subscribe(scope, {
    update: (gameServer) =>
      callSafely(
        () => listener(copyGameServer(gameServer)),
        (thrown) => report(callbackError("A watch listener", thrown), onError),
      ),
    outage: (error) => reportOutage(error, onError),
  });
  return () => scope.end();
}

function reportOutage({ code, message, cause }: AgonesError, onError?: ErrorCallback): void {
  // The watch recovers from a lost connection by itself, so that does not merit a process warning.
  if (!onError && code === "UNAVAILABLE") return;
  report(new AgonesError(code, `The watch was interrupted and will resume: ${message}.`, { cause }), onError);
}

/** This is not an async generator, because a generator's `return()` would wait for a pending `next()`. */
export function watch(session: Session, options?: WatchOptions): AsyncIterableIterator<GameServer> {
  const backlog: GameServer[] = [];
  const readers: (() => void)[] = [];
  let scope: Scope | undefined;
  let finished = false;

  const subscribe = (): Scope => {
    const subscription = session.lifetime.child(Infinity, options?.signal);
    session.hub.subscribe(subscription, {
      update(gameServer) {
        if (backlog.push(gameServer) > MAX_BACKLOG) backlog.shift();
        readers.shift()?.();
      },
      outage: reportOutage,
    });
    subscription.onEnd(() => {
      backlog.length = 0;
      for (const wake of readers.splice(0)) wake();
    });
    return subscription;
  };

  return {
    async next(): Promise<IteratorResult<GameServer>> {
      while (!finished) {
        scope ??= subscribe();
        const gameServer = backlog.shift();
        if (gameServer) return { done: false, value: copyGameServer(gameServer) };
        if (!scope.reason) await new Promise<void>((wake) => readers.push(wake));
        else {
          finished = true;
          const cause = options?.signal?.reason;
          if (options?.signal?.aborted)
            throw new AgonesError("CANCELLED", "The watch was aborted.", { cause });
        }
      }
      return { done: true, value: undefined };
    },
    async return(): Promise<IteratorResult<GameServer>> {
      finished = true;
      scope?.end();
      return { done: true, value: undefined };
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

/** A promise is truthy, so an async predicate would match every GameServer. */
function rejectAsyncResult(result: boolean): boolean {
  if (typeof Object(result).then !== "function") return result;
  Promise.resolve(result).catch(() => {});
  throw invalidArgument(
    "The predicate of waitFor must not be async. To await inside the check, loop over watch() instead.",
  );
}

/** Reads the GameServer first, so that no stream is opened for a condition that is already true. */
export async function waitFor(
  session: Session,
  predicate: (gameServer: GameServer) => boolean,
  options?: CallOptions,
): Promise<GameServer> {
  checkFunction("the predicate", predicate);
  const limits = { timeoutMs: options?.timeoutMs ?? Infinity, signal: options?.signal };
  const outcome = await session.run("wait for the GameServer", limits, (scope) =>
    scope.wait<{ match: GameServer } | { thrown: unknown }>((resolve, reject) => {
      let decided = false;
      const update = (gameServer: GameServer): void => {
        if (decided) return;
        scope.lastFailure = undefined;
        try {
          const match = copyGameServer(gameServer);
          decided = rejectAsyncResult(predicate(match));
          if (decided) resolve({ match });
        } catch (thrown) {
          decided = true;
          resolve({ thrown });
        }
      };
      const outage = (error: AgonesError): void => {
        scope.lastFailure = error;
        // A wait with a deadline reports the outage in its timeout error. One without must warn instead.
        if (limits.timeoutMs === Infinity) reportOutage(error);
      };
      // If the stream is already live, listen during the read too. Skip the stream's last update, which may
      // be out of date.
      const live = session.hub.current !== undefined;
      if (live) session.hub.subscribe(scope, { update, outage }, false);
      session.readGameServer(scope).then((gameServer) => {
        update(gameServer);
        if (!live && !decided) session.hub.subscribe(scope, { update, outage });
      }, reject);
      return undefined;
    }),
  );
  if ("thrown" in outcome) throw outcome.thrown;
  return outcome.match;
}
