import { setFlagsFromString } from "node:v8";
import { defineCommand } from "../cli/command.ts";
import { StoppedBySignal } from "../cli/signals.ts";
import { requireConfig } from "../cli/use-config.ts";

/** The monitor lives as long as the game and does little, so it does without V8's compilers and a large heap. */
const V8_FLAGS = [
  "--liftoff-only",
  "--no-opt",
  "--no-maglev",
  "--no-sparkplug",
  "--optimize-for-size",
  "--semi-space-growth-factor=1",
];

export const command = defineCommand({
  help: `Usage: agones-init monitor --config FILE [--output DIR]

Speaks for a game that has no Agones SDK: probes it, calls Ready when it is up, and sends health pings
while it stays up. Run it as a native sidecar (restartPolicy: Always), after the container of "run".

  --config FILE  the config that "run" had, with a monitor section; - is standard input
  --output DIR   the folder that "run" wrote (default: the config's output, or /agones-init)

It runs until it gets signal N, and then exits with 128+N.

Example:
  agones-init monitor --config /config/init.yaml`,
  flags: { config: { type: "string" }, output: { type: "string" } },
  async run(invocation) {
    for (const flag of V8_FLAGS) setFlagsFromString(flag);
    const { session, signal } = invocation;
    const config = await requireConfig(invocation);
    const monitor = new (await import("../monitor/monitor.ts")).Monitor(config, session);
    try {
      await monitor.run(signal).catch((error: unknown) => {
        if (!signal.aborted) throw error;
      });
      const { reason } = signal;
      if (!(reason instanceof StoppedBySignal)) throw reason;
      session.log.info(reason.message);
      if (reason.signalName === "SIGTERM") await monitor.releaseIfEnded();
      return reason.exitCode;
    } finally {
      await monitor.close();
    }
  },
});
