// Every probe, exported under the name that `type` has in the config.
export { a2s } from "./a2s.ts";
export { http } from "./http.ts";
export { minecraft } from "./minecraft.ts";
export { tcp } from "./tcp.ts";
