// Preloaded to print the process's peak memory in KiB. `maxRSS` would count the parent's from before the exec.
const { readFileSync, writeSync } = require("node:fs");

process.on("exit", () => writeSync(1, /VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]));
