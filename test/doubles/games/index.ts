// Stand-ins for games that have no Agones SDK. Each can start late, hang, send nonsense and die.
export { type A2sGame, startA2sGame } from "./a2s.ts";
export type { Game, GameOptions } from "./game.ts";
export { startHttpGame } from "./http.ts";
export { type MinecraftGame, startMinecraftGame } from "./minecraft.ts";
export { startTcpGame } from "./tcp.ts";
