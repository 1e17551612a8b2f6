import type { StepContext } from "../../core/contexts.ts";
import { withController } from "../../support/deadline.ts";
import { codeOf, InitError, messageOf } from "../../support/errors.ts";
import type { Cache } from "./cache.ts";
import { Installer, type Progress } from "./installer.ts";
import type { Mod } from "./mod.ts";
import type { Options } from "./options.ts";
import { formatSize } from "./size.ts";

const REPORT_INTERVAL_MS = 2000;

export interface Installation {
  options: Options;
  context: StepContext;
  cache: Cache | undefined;
  progress: Progress;
}

/** Runs `work` on each mod, and notes its failures. */
type ForEach = (mods: readonly Mod[], work: (mod: Mod) => Promise<unknown>) => Promise<void>;

/**
 * Installs what is still missing, side by side. After a failure that can pass, the others go on, so that the
 * next attempt has less to do. Any other failure stops them all.
 */
export function installAll(mods: readonly Mod[], installation: Installation): Promise<void> {
  const { options, cache, progress } = installation;
  return withController(installation.context.signal, async (controller) => {
    const { signal } = controller;
    const context = { ...installation.context, signal };
    const installer = new Installer(progress, context, options.limits, cache);
    const passing: InitError[] = [];
    const forEach: ForEach = async (list, work) => {
      const queue = list.values();
      const worker = async (): Promise<void> => {
        for (const mod of queue) {
          if (signal.aborted) return;
          await work(mod).catch((cause: unknown) => {
            const failure = failureOf(mod, cause);
            if (failure.retryable) passing.push(failure);
            else controller.abort(failure);
          });
        }
      };
      await Promise.all(Array.from({ length: options.concurrency }, worker));
    };
    const reporter = setInterval(() => report(mods.length, installation), REPORT_INTERVAL_MS);
    // First, so that what is in place has claimed its paths before anything is written or removed.
    await forEach(missingOf(mods, progress), (mod) => installer.keep(mod));
    const withUrl = missingOf(mods, progress).filter(({ url }) => url !== undefined);
    const withoutUrl = missingOf(mods, progress).filter(({ url }) => url === undefined);
    const stopAll = (error: unknown): void => controller.abort(error);
    await Promise.all([
      forEach(withUrl, async (mod) => (await installer.restore(mod)) || installer.download(mod)),
      throughSteamcmd(withoutUrl, installer, forEach, { ...installation, context }).catch(stopAll),
    ]);
    clearInterval(reporter);
    signal.throwIfAborted();
    if (passing.length === 0) return;
    const retryAfterMs = Math.max(...passing.map((failure) => failure.retryAfterMs ?? 0));
    throw new InitError(passing.map(({ message }) => message).join("\n"), { retryable: true, retryAfterMs });
  });
}

/** steamcmd is slow to start, so one session fetches every item that needs it. */
async function throughSteamcmd(
  mods: readonly Mod[],
  installer: Installer,
  forEach: ForEach,
  { options: { workshop }, context, progress }: Installation,
): Promise<void> {
  await forEach(mods, (mod) => installer.restore(mod));
  const missing = missingOf(mods, progress);
  if (!workshop || missing.length === 0) return;
  const { steamcmdDownload } = await import("../../services/workshop/steamcmd.ts");
  const outcomes = await steamcmdDownload({
    program: workshop.steamcmd,
    appId: workshop.appId,
    ids: missing.map(({ id }) => id),
    folder: progress.workspace.folderFor("steamcmd"),
    env: context.env,
    signal: context.signal,
    onLine: (line) => context.log.info(`steamcmd: ${line}`),
  });
  await forEach(missing, async (mod) => {
    const outcome = outcomes.get(mod.id);
    if (typeof outcome !== "string") throw outcome;
    await installer.takeFolder(mod, outcome);
  });
}

function missingOf(mods: readonly Mod[], { installed }: Progress): Mod[] {
  return mods.filter((mod) => !installed.has(mod));
}

function failureOf({ label }: Mod, cause: unknown): InitError {
  const { code, retryable, retryAfterMs } = cause instanceof InitError ? cause : ({} as Partial<InitError>);
  const advice = codeOf(cause) === "ENOSPC" ? "; give the volume more room" : "";
  return new InitError(`${label}: ${messageOf(cause)}${advice}`, { code, retryable, retryAfterMs, cause });
}

function report(count: number, { progress: { installed, transfers }, context }: Installation): void {
  const underWay = [...transfers].map(([{ label }, { bytes, totalBytes }]) => {
    const share = totalBytes
      ? ` of ${formatSize(totalBytes)} (${Math.floor((100 * bytes) / totalBytes)}%)`
      : "";
    return `; ${label}: ${formatSize(bytes)}${share}`;
  });
  context.log.info(`${installed.size} of ${count} mods in place${underWay.join("")}`, {
    done: installed.size,
    count,
  });
}
