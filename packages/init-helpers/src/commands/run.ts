import { defineCommand } from "../cli/command.ts";
import { print } from "../cli/main.ts";
import { useConfig } from "../cli/use-config.ts";
import { planInSession, runInSession } from "../pipeline/run-init.ts";
import { parseTimeout } from "../support/duration.ts";

export const command = defineCommand({
  help: `Usage: agones-init run [--config FILE] [--output DIR] [--timeout 10m] [--sdk-timeout 60s] [--dry-run]

Waits for the Agones sidecar, runs the config's steps, and writes agones.env and agones.json.

  --config FILE       YAML or JSON; - is standard input. Without it, only the two files are written
  --output DIR        the folder that the game mounts (default: the config's output, or /agones-init)
  --timeout TIME      limit for the whole run, or none (default: 10m)
  --sdk-timeout TIME  limit for the wait for the sidecar, or none (default: 60s)
  --dry-run           check the config and print the plan; change and contact nothing

Example:
  agones-init run --config /config/init.yaml`,
  flags: {
    config: { type: "string" },
    output: { type: "string" },
    timeout: { type: "string" },
    "sdk-timeout": { type: "string" },
    "dry-run": { type: "boolean" },
  },
  async run(invocation) {
    const { flags, session, signal } = invocation;
    const timeoutMs = parseTimeout(flags.timeout ?? "10m", "--timeout");
    const sdkTimeoutMs = parseTimeout(flags["sdk-timeout"] ?? "60s", "--sdk-timeout");
    const config = await useConfig(invocation);
    const steps = config ? await (await import("../config/load-config.ts")).stepsOf(config) : [];
    if (config && steps.length === 0) session.log.warn(`${config.origin.source.name} has no steps`);
    const options = { steps, timeoutMs, sdkTimeoutMs, signal };
    if (flags["dry-run"]) print(await planInSession(session, options));
    else await runInSession(session, options);
    return 0;
  },
});
