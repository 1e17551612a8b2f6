import type { Config } from "../config/load-config.ts";
import type { MonitorOptions } from "../config/monitor-options.ts";
import type { BaseContext } from "../core/contexts.ts";
import { locatedValues, Secret, Template } from "../options/values.ts";
import { stepsWith } from "../pipeline/clean-up.ts";
import { checkHeader, checkHost } from "../probes/open.ts";
import { messageOf } from "../support/errors.ts";
import { type LoadedFile, loadTemplateFiles } from "../template/files.ts";
import { checkTemplate } from "../template/render.ts";

/** No user's step can have this name, since theirs start with a letter. */
export const PREFLIGHT_STEP = "_monitor";

export function monitorSection({ monitor, origin }: Config): MonitorOptions {
  if (monitor) return monitor;
  throw origin.error(
    'there is no monitor section; add one, such as "monitor: { probe: { type: tcp, port: 7777 } }"',
  );
}

/** Checks the monitor's templates, which see every step, and returns those of `onAllocation.files`. */
export async function checkTemplates(config: Config, output: string): Promise<LoadedFile[]> {
  const options = monitorSection(config);
  const steps = config.groups.flat().map(({ name }) => name);
  const check = (template: Template): Promise<void> => checkTemplate(template, steps);
  for (const [value] of locatedValues(options)) {
    if (value instanceof Template) await check(value);
  }
  const { probe } = options;
  for (const value of probe.type === "http" ? probe.headers.values() : []) {
    if (value instanceof Template && value.isLiteral) checkHeader(value.source, value);
  }
  const { host } = probe;
  if (host?.isLiteral) checkHost(host.source, host);
  return loadTemplateFiles(options.onAllocation?.files ?? [], { output, checkTemplate: check });
}

/** Reads the secrets that the monitor will need. Those of the clean-up are not worth a game server's life. */
export function checkSecrets(config: Config, { secret, log }: BaseContext): void {
  const read = (options: unknown): void => {
    for (const [value] of locatedValues(options)) {
      if (value instanceof Secret) secret(value);
    }
  };
  const options = monitorSection(config);
  read(options);
  try {
    if (options.release) read(stepsWith("release", config.groups).map((step) => step.inputs));
  } catch (error) {
    log.warn(`the release may fail: ${messageOf(error)}`);
  }
}
