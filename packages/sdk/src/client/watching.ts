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
  // A lost connection mends itself, and is not worth a warning.
  if (!onError && code === "UNAVAILABLE") return;
  report(new AgonesError(code, `The watch was interrupted and will resume: ${message}.`, { cause }), onError);
}

/** Not a generator, whose `return()` would wait behind a pending `next()`. */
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
function refusePromise(verdict: boolean): boolean {
  if (typeof Object(verdict).then !== "function") return verdict;
  Promise.resolve(verdict).catch(() => {});
  throw invalidArgument("The predicate of waitFor must not be async. For that, loop over watch().");
}

/** Reads first, so that a condition that already holds opens no stream. */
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
          decided = refusePromise(predicate(match));
          if (decided) resolve({ match });
        } catch (thrown) {
          decided = true;
          resolve({ thrown });
        }
      };
      const outage = (error: AgonesError): void => {
        scope.lastFailure = error;
        // With a deadline, its error gives the cause.
        if (limits.timeoutMs === Infinity) reportOutage(error);
      };
      // On a live stream, listen during the read too, but skip its last update: that may be out of date.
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
