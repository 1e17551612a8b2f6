import { resolve } from "node:path";
import type { Config } from "../config/load-config.ts";
import type { Session } from "../pipeline/session.ts";
import { abandonOnAbort } from "../support/deadline.ts";

interface ConfigUser {
  flags: { config?: string; output?: string };
  session: Session;
  signal: AbortSignal;
}

/** Loads `--config`, if given, and applies its output folder and its hidden variables to the session. */
export async function useConfig({ flags, session, signal }: ConfigUser): Promise<Config | undefined> {
  let config: Config | undefined;
  if (flags.config !== undefined) {
    const { loadConfig } = await import("../config/load-config.ts");
    config = await abandonOnAbort(loadConfig(flags.config), signal);
    for (const name of config.secretVariables) session.hideVariable(name);
  }
  session.output = resolve(flags.output ?? config?.output ?? session.output);
  return config;
}
