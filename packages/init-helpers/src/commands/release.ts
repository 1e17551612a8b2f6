import { existsSync } from "node:fs";
import { join } from "node:path";
import { connect, type GameServer } from "#sdk";
import { defineCommand } from "../cli/command.ts";
import { useConfig } from "../cli/use-config.ts";
import { STATE_FILE } from "../output/state-file.ts";
import { requireConfig, withinTimeout } from "../pipeline/clean-up-hooks.ts";
import { releaseSteps } from "../pipeline/release.ts";
import type { Session } from "../pipeline/session.ts";
import { describeSidecar } from "../pipeline/sidecar.ts";
import { parseTimeout } from "../support/duration.ts";

/** A Pod that is ending has little time, and its sidecar may be gone for good. */
const SIDECAR_WAIT_MS = { withRecord: 300, withoutRecord: 3000 };

export const command = defineCommand({
  help: `Usage: agones-init release --config FILE [--output DIR] [--timeout 20s]

Gives back this GameServer's Steam account and proxy entry, once the game has ended. It is safe to run
twice, and works with no sidecar. Pods also die with no chance to run it, so "agones-init reap" is required.

  --config FILE   the config that "agones-init run" used; - is standard input
  --output DIR    the folder that it wrote (default: the config's output, or /agones-init)
  --timeout TIME  limit for the whole command, or none (default: 20s)

Example:
  agones-init release --config /config/init.yaml`,
  flags: { config: { type: "string" }, output: { type: "string" }, timeout: { type: "string" } },
  async run(invocation) {
    const { flags, session } = invocation;
    const timeoutMs = parseTimeout(flags.timeout ?? "20s", "--timeout");
    await withinTimeout("release", { timeoutMs, signal: invocation.signal }, async (signal) => {
      const config = requireConfig(await useConfig({ flags, session, signal }));
      await releaseSteps({ config, session, gameServer: await askSidecar(session, signal), signal });
    });
    return 0;
  },
});

/** Its word is worth a short wait, since the game may have changed `agones.json`. */
async function askSidecar(
  { env, output, log }: Session,
  signal: AbortSignal,
): Promise<GameServer | undefined> {
  const address = describeSidecar({ env });
  const timeoutMs = SIDECAR_WAIT_MS[existsSync(join(output, STATE_FILE)) ? "withRecord" : "withoutRecord"];
  try {
    const sdk = await connect({ env, signal, timeoutMs, callTimeoutMs: timeoutMs });
    return await sdk.getGameServer({ signal }).finally(() => sdk.close());
  } catch {
    signal.throwIfAborted();
    log.info(`no answer from the sidecar at ${address}; going by ${STATE_FILE}`);
    return undefined;
  }
}
