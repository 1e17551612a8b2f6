import { copyFileSync, renameSync, rmdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { temporaryPathFor } from "../../output/files.ts";
import { codeOf } from "../../support/errors.ts";

/** Moves a file atomically and keeps its modification time, even if `to` is on another volume. */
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
    // The folder is not empty, or is already gone.
  }
}
