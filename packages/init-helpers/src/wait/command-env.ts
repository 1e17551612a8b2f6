import type { GameServer } from "#sdk";
import { hasAddress } from "../core/sidecar.ts";
import { gameServerEnv } from "../output/game-server-env.ts";
import type { Logger } from "../support/log.ts";

/** The environment for COMMAND. Once the address is known, it gains each `GAMESERVER_*` variable that is not set. */
export function commandEnv(gameServer: GameServer, log: Logger): NodeJS.ProcessEnv {
  if (!hasAddress(gameServer)) return process.env;
  return { ...Object.fromEntries(gameServerEnv(gameServer, log)), ...process.env };
}
