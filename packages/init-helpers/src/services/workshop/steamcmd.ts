import { rm } from "node:fs/promises";
import { join } from "node:path";
import { ChildError, type ChildOptions, runChild } from "../../support/child-process.ts";
import { codeOf, InitError } from "../../support/errors.ts";

const OUTCOME =
  /(Success\. Downloaded item|ERROR! Download item|ERROR! Timeout downloading item) (\d+)(?: failed \(([^)]*)\)| to "(\/[^"]*\/workshop\/content\/\d+\/\2)[/"])?/g;
const PASSING_REASONS = /timeout|connection|busy|unavailable|limit|locking/i;

export interface SteamcmdJob extends Pick<ChildOptions, "env" | "signal"> {
  program: string;
  appId: number;
  ids: readonly string[];
  /** Where steamcmd works. A second run there resumes the first. */
  folder: string;
  onLine(line: string): void;
}

/** Downloads all items in one anonymous session. Gives each one's folder, to be emptied, or why it failed. */
export async function steamcmdDownload(job: SteamcmdJob): Promise<Map<string, string | InitError>> {
  const { program, appId, ids, folder, env, signal } = job;
  const outcomes = new Map<string, string | InitError>();
  // steamcmd can exit with 0 after a failure, and leave part of the item. Only its output tells.
  const onLine = (line: string): void => {
    job.onLine(line);
    for (const [, verdict = "", id = "", reason = "Timeout", printed] of line.matchAll(OUTCOME)) {
      // Some installs spell it SteamApps, and some ignore force_install_dir.
      const content = printed ?? join(folder, "steamapps/workshop/content", String(appId), id);
      outcomes.set(id, verdict.startsWith("Success") ? content : refusal(reason));
    }
  };
  const downloads = ids.flatMap((id) => ["+workshop_download_item", String(appId), id]);
  const command = [program, "+force_install_dir", folder, "+login", "anonymous", ...downloads, "+quit"];
  let silence = "steamcmd ended without downloading it";
  try {
    await runChild(command, { env, signal, onLine });
  } catch (error) {
    if (!(error instanceof ChildError)) throw error;
    if (codeOf(error.cause) === "ENOENT") {
      throw new InitError(
        `Steam gives no URL for the Workshop item ${ids.join(", ")}, so steamcmd is needed, and "${program}" is not found; ` +
          "use an init image that has it, and set workshop.steamcmd if it is not on PATH",
      );
    }
    if (error.exitStatus === undefined) throw error;
    silence = error.message;
  }
  // steamcmd builds new items from chunks of those in this list, and fails once their files have been taken.
  for (const outcome of outcomes.values()) {
    if (typeof outcome === "string")
      await rm(join(outcome, `../../../appworkshop_${appId}.acf`), { force: true });
  }
  return new Map(ids.map((id) => [id, outcomes.get(id) ?? new InitError(silence, { retryable: true })]));
}

function refusal(reason: string): InitError {
  const retryable = PASSING_REASONS.test(reason);
  const advice = retryable
    ? ""
    : "; check that the game allows anonymous Workshop downloads, and the free disk space";
  return new InitError(`steamcmd could not download it (${reason})${advice}`, { retryable });
}
