export type { GameServer, GameServerState, Int64 } from "./game-server.ts";
