// What `release` and `reap` share.
import type { Config, ConfiguredStep } from "../config/load-config.ts";
import { abandonOnAbort, type Deadline, withDeadline } from "../support/deadline.ts";
import { formatDuration } from "../support/duration.ts";
import { configError, InitError, messageOf } from "../support/errors.ts";
import { retry } from "../support/retry.ts";
import type { Tools } from "./session.ts";

const DEFAULT_RETRIES = 4;

export function requireConfig(config: Config | undefined): Config {
  if (config) return config;
  throw configError('--config is required; give the file that "agones-init run" uses');
}

export function stepsWith(hook: "release" | "reap", { groups }: Config): ConfiguredStep[] {
  return groups.flat().filter(({ definition }) => definition[hook]);
}

/** Calls a step's hook, again after an error that can pass. Resolves to its failure, if any. */
export async function tryHook(
  { name, settings }: ConfiguredStep,
  { signal, log }: Tools,
  hook: () => Promise<void> | undefined,
): Promise<InitError | undefined> {
  try {
    await retry(async () => hook(), { retries: settings.retries ?? DEFAULT_RETRIES, signal, log });
    return undefined;
  } catch (error) {
    const code = error instanceof InitError && error.code === "CONFIG" ? "CONFIG" : "FAILED";
    return new InitError(`step "${name}": ${messageOf(error)}`, { code, cause: error });
  }
}

/** Throws one error for all of `failures`, if there are any. */
export function throwFailures(outcomes: (InitError | undefined)[], signal: AbortSignal): void {
  const failures = outcomes.filter((failure) => failure !== undefined);
  if (failures.length === 0) return;
  signal.throwIfAborted();
  const code = failures.every((failure) => failure.code === "CONFIG") ? "CONFIG" : "FAILED";
  throw new InitError(failures.map(({ message }) => message).join("\n"), { code });
}

/** Bounds a whole command by its `--timeout`, even if a step ignores its signal. */
export function withinTimeout(
  command: string,
  { timeoutMs, signal }: Pick<Deadline, "timeoutMs" | "signal">,
  work: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const onTimeout = (): Error =>
    new InitError(`${command} timed out after ${formatDuration(timeoutMs)}; it is safe to run again`, {
      code: "TIMEOUT",
    });
  return withDeadline({ timeoutMs, signal, onTimeout }, (bounded) => abandonOnAbort(work(bounded), bounded));
}
