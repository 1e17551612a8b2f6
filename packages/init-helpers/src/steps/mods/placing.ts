import { copyFileSync, renameSync, rmdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { temporaryPathFor } from "../../output/files.ts";
import { codeOf } from "../../support/errors.ts";

/** The file appears whole and keeps its time, also where `to` is on a volume of its own. */
export function move(from: string, to: string): void {
  try {
    renameSync(from, to);
  } catch (error) {
    if (codeOf(error) !== "EXDEV") throw error;
    const temporary = temporaryPathFor(to);
    try {
      const { atimeMs, mtimeMs } = statSync(from);
      copyFileSync(from, temporary);
      utimesSync(temporary, atimeMs / 1000, mtimeMs / 1000);
      renameSync(temporary, to);
    } finally {
      rmSync(temporary, { force: true });
    }
  }
}

export function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch {
    // It holds something, or is gone.
  }
}
