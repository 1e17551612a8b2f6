// Preloaded to print the process's peak memory in KiB. `maxRSS` is not used, because it includes
// the parent's memory from before the exec.
const { readFileSync, writeSync } = require("node:fs");

process.on("exit", () => writeSync(1, /VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]));
