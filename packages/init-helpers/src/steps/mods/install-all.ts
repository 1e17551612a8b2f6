import { withController } from "../../support/deadline.ts";
import { codeOf, InitError, messageOf } from "../../support/errors.ts";
import { type Attempt, Installer, type Progress } from "./installer.ts";
import type { Mod } from "./mod.ts";
import { formatSize } from "./size.ts";

const REPORT_INTERVAL_MS = 2000;

/** Runs `work` on each mod, and collects the failures. */
type ForEach = (mods: readonly Mod[], work: (mod: Mod) => Promise<unknown>) => Promise<void>;

/**
 * Installs what is still missing, in parallel. After a transient failure the other mods continue, so that the
 * next attempt has less to do. Any other failure stops them all.
 */
export function installAll(mods: readonly Mod[], attempt: Attempt): Promise<void> {
  const { options, progress } = attempt;
  return withController(attempt.context.signal, async (controller) => {
    const { signal } = controller;
    const context = { ...attempt.context, signal };
    const installer = new Installer({ ...attempt, context });
    const transientFailures: InitError[] = [];
    const forEach: ForEach = async (list, work) => {
      const queue = list.values();
      const worker = async (): Promise<void> => {
        for (const mod of queue) {
          if (signal.aborted) return;
          await work(mod).catch((cause: unknown) => {
            const failure = failureOf(mod, cause);
            if (failure.retryable) transientFailures.push(failure);
            else controller.abort(failure);
          });
        }
      };
      await Promise.all(Array.from({ length: options.concurrency }, worker));
    };
    const reporter = setInterval(() => logProgress(mods.length, attempt), REPORT_INTERVAL_MS);
    // Mods that are already in place must reserve their paths before anything is written or removed.
    await forEach(missingOf(mods, progress), (mod) => installer.keepIfInstalled(mod));
    const withUrl = missingOf(mods, progress).filter(({ url }) => url !== undefined);
    const withoutUrl = missingOf(mods, progress).filter(({ url }) => url === undefined);
    const stopAll = (error: unknown): void => controller.abort(error);
    await Promise.all([
      forEach(withUrl, async (mod) => (await installer.installFromCache(mod)) || installer.download(mod)),
      installWithSteamcmd(withoutUrl, installer, forEach, { ...attempt, context }).catch(stopAll),
    ]);
    clearInterval(reporter);
    signal.throwIfAborted();
    if (transientFailures.length === 0) return;
    const retryAfterMs = Math.max(...transientFailures.map((failure) => failure.retryAfterMs ?? 0));
    throw new InitError(transientFailures.map(({ message }) => message).join("\n"), {
      retryable: true,
      retryAfterMs,
    });
  });
}

/** steamcmd is slow to start, so one session fetches every item that needs it. */
async function installWithSteamcmd(
  mods: readonly Mod[],
  installer: Installer,
  forEach: ForEach,
  { options: { workshop }, context, progress }: Attempt,
): Promise<void> {
  await forEach(mods, (mod) => installer.installFromCache(mod));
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
    await installer.installFolder(mod, outcome);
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

function logProgress(count: number, { progress: { installed, transfers }, context }: Attempt): void {
  const downloads = [...transfers].map(([{ label }, { bytes, totalBytes }]) => {
    const share = totalBytes
      ? ` of ${formatSize(totalBytes)} (${Math.floor((100 * bytes) / totalBytes)}%)`
      : "";
    return `; ${label}: ${formatSize(bytes)}${share}`;
  });
  context.log.info(`${installed.size} of ${count} mods in place${downloads.join("")}`, {
    done: installed.size,
    count,
  });
}
