// An init container's program: built-in steps beside one of your own.
// Try it with no cluster: agones-init dev -- node init.mjs out
import { InitError, metadata, ports, runInit } from "@agones-ts/init-helpers";

/** @type {import("@agones-ts/init-helpers").Step} */
const motd = {
  name: "motd",
  run({ gameServer, exportEnv, log }) {
    const text = `Welcome to ${gameServer.name}`;
    exportEnv("MOTD", text);
    log.info("chose the message of the day");
    return { text };
  },
};

// The library installs no signal handlers. Abort the run on SIGTERM, so that it can undo the finished steps.
const stop = new AbortController();
process.once("SIGTERM", () => stop.abort());

try {
  await runInit({
    output: process.argv[2],
    signal: stop.signal,
    steps: [ports({ require: ["game"] }), motd, metadata({ annotations: { motd: "{{ steps.motd.text }}" } })],
  });
} catch (error) {
  if (!(error instanceof InitError)) throw error;
  console.error(error.message);
  process.exitCode = error.exitCode;
}
