import type { AgonesClient, CallOptions, GameServer } from "#sdk";
import { hasAddress } from "../core/sidecar.ts";
import { gameServerEnv } from "../output/game-server-env.ts";
import { messageOf } from "../support/errors.ts";
import type { Logger } from "../support/log.ts";

/** The environment for COMMAND. Once the address is known, it gains each `GAMESERVER_*` variable that is not set. */
export function commandEnv(gameServer: GameServer | undefined, log: Logger): NodeJS.ProcessEnv {
  if (!gameServer || !hasAddress(gameServer)) return process.env;
  return { ...Object.fromEntries(gameServerEnv(gameServer, log)), ...process.env };
}

/** For a wait with no conditions. That wait has succeeded already, so COMMAND runs even if this read fails. */
export async function tryReadGameServer(
  sdk: AgonesClient,
  options: CallOptions,
  log: Logger,
): Promise<GameServer | undefined> {
  try {
    return await sdk.getGameServer(options);
  } catch (error) {
    options.signal?.throwIfAborted();
    log.warn(`the command gets no GAMESERVER_* variables: ${messageOf(error)}`);
    return undefined;
  }
}
