import type { AlphaClient, CallOptions } from "../api.ts";
import { quote } from "../errors.ts";
import type { Empty } from "../wire/generated/messages.ts";
import * as methods from "../wire/generated/methods.ts";
import type { Method } from "../wire/schema.ts";
import { checkAmount, checkText } from "./arguments.ts";
import type { Session } from "./session.ts";

type Options = CallOptions | undefined;

/** All player writes share one queue, since a connect can depend on a new capacity or a freed slot. */
const QUEUE = "players";

export function createAlpha(session: Session): AlphaClient {
  const read = <T>(subject: string, method: Method<Empty, T>, options: Options): Promise<T> =>
    session.run(`get ${subject}`, options, (scope) => session.read(scope, method, {}));

  // These calls are never resent: a second attempt would change nothing, but would return false where the
  // first returned true.
  const track = (
    verb: string,
    method: typeof methods.PlayerConnect,
    id: string,
    options: Options,
  ): Promise<boolean> =>
    session.run(`${verb} the player ${quote(id)}`, options, async (scope) => {
      const request = { playerID: checkText("the player's ID", id) };
      return (await session.queue.run(QUEUE, scope, () => session.write(scope, method, request, "once")))
        .bool;
    });

  return {
    playerConnect: (id, options) => track("connect", methods.PlayerConnect, id, options),
    playerDisconnect: (id, options) => track("disconnect", methods.PlayerDisconnect, id, options),
    setPlayerCapacity: (capacity, options) =>
      session.run("set the player capacity", options, async (scope) => {
        const request = { count: checkAmount("the capacity", capacity) };
        await session.queue.run(QUEUE, scope, () =>
          session.write(scope, methods.SetPlayerCapacity, request, "repeatable"),
        );
      }),
    getPlayerCapacity: async (options) =>
      (await read("the player capacity", methods.GetPlayerCapacity, options)).count,
    getPlayerCount: async (options) =>
      (await read("the player count", methods.GetPlayerCount, options)).count,
    getConnectedPlayers: async (options) =>
      (await read("the players", methods.GetConnectedPlayers, options)).list,
    isPlayerConnected: (id, options) =>
      session.run(`look up the player ${quote(id)}`, options, async (scope) => {
        // An HTTP path cannot carry an empty ID or a slash (common in base64 IDs), so search the full list.
        if (/^$|\//.test(checkText("the player's ID", id))) {
          return (await session.read(scope, methods.GetConnectedPlayers, {})).list.includes(id);
        }
        return (await session.read(scope, methods.IsPlayerConnected, { playerID: id })).bool;
      }),
  };
}
