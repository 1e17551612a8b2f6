import type { MonitorOptions } from "../config/monitor-options.ts";
import type { TemplateScope } from "../core/contexts.ts";
import type { Session } from "../core/session.ts";
import { Secret } from "../options/values.ts";
import { gameServerEnv } from "../output/game-server-env.ts";
import { withDeadline } from "../support/deadline.ts";
import { formatDuration } from "../support/duration.ts";
import { InitError } from "../support/errors.ts";
import { type LoadedFile, renderFiles } from "../template/files.ts";

interface HookSetUp {
  files: LoadedFile[];
  /** The config file's folder. */
  cwd: string;
  session: Session;
  signal: AbortSignal;
}

/** Renders the files, then runs the command. */
export async function runAllocationHook(
  options: NonNullable<MonitorOptions["onAllocation"]>,
  { files, cwd, session, signal }: HookSetUp,
  scope: TemplateScope,
): Promise<void> {
  const { log, secret, output, visibleEnv } = session.context(signal, { name: "onAllocation" });
  if (files.length > 0) {
    await renderFiles(files, scope);
    log.info(`wrote ${files.map(({ path }) => path).join(", ")}`);
  }
  if (!options.command) return;
  const words = await Promise.all(options.command.map((word) => scope.render(word)));
  // The command can read the monitor's secrets. It gets nothing from `agones.env`, because a game that can write
  // that file could set PATH or LD_PRELOAD and run its own code here.
  const inherited = { ...visibleEnv(), ...Object.fromEntries(gameServerEnv(scope.gameServer, session.log)) };
  const env = new Map(Object.entries(inherited)).set("AGONES_INIT_OUTPUT", output);
  for (const [name, value] of options.env) {
    env.set(name, value instanceof Secret ? secret(value) : await scope.render(value));
  }

  const { runChild } = await import("../support/child-process.ts");
  const onTimeout = (): Error =>
    new InitError(`"${words[0]}" timed out after ${formatDuration(options.timeout)}; raise its timeout`);
  await withDeadline({ timeoutMs: options.timeout, signal, onTimeout }, (deadline) =>
    runChild(words, {
      env: Object.fromEntries(env),
      cwd,
      signal: deadline,
      onLine: (line, stream) => log.info(line, { stream }),
    }),
  );
  log.info(`"${words[0]}" is done`);
}
