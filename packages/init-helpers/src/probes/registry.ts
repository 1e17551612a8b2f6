// Every probe, exported under the name that `type` has in the config.
export { a2s } from "./a2s.ts";
export { exec } from "./exec.ts";
export { gamedig } from "./gamedig.ts";
export { http } from "./http.ts";
export { minecraft } from "./minecraft.ts";
export { rcon } from "./rcon.ts";
export { tcp } from "./tcp.ts";
