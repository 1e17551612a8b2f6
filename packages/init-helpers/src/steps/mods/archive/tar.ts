import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { create, Parser, type ReadEntry } from "tar";
import { MIB } from "../../../support/text-file.ts";
import { entryError, tooLarge, type UnpackedTree } from "./tree.ts";

const FILE_TYPES = new Set(["File", "OldFile", "ContiguousFile"]);
const OVERHEAD_BYTES_PER_ENTRY = 4096;
const CHUNK_BYTES = 256 * 1024;

/** The parser calls back within `write`, so an error from `tree` is thrown by the loop below. */
export async function readTar(
  path: string,
  isGzip: boolean,
  tree: UnpackedTree,
  signal: AbortSignal,
): Promise<void> {
  const parser = new Parser({ strict: true, brotli: false, zstd: false });
  let hasEnded = false;
  parser.on("entry", (entry: ReadEntry) => addEntry(entry, tree));
  parser.on("ignoredEntry", rejectEntry);
  parser.on("eof", () => {
    hasEnded = true;
  });
  const file = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  // The callback can ignore errors, since the loop below throws them too.
  const bytes = isGzip ? pipeline(file, createGunzip({ chunkSize: CHUNK_BYTES }), () => {}) : file;
  // `tree` counts only file contents. Headers and padding could be a decompression bomb too, so they are limited here.
  let allowance = tree.limits.extracted + tree.limits.entries * OVERHEAD_BYTES_PER_ENTRY + MIB;
  for await (const chunk of bytes) {
    signal.throwIfAborted();
    allowance -= chunk.length;
    if (allowance < 0) throw tooLarge(tree.limits);
    // Reading on past the end lets gzip check its CRC.
    if (!hasEnded) parser.write(chunk);
  }
  if (!hasEnded) throw new Error("it is truncated, or is not a tar archive");
}

function addEntry(entry: ReadEntry, tree: UnpackedTree): void {
  const { type, path, linkpath = "", mode = 0 } = entry;
  if (FILE_TYPES.has(type)) {
    tree.beginFile(path, mode);
    entry.on("data", (chunk) => tree.write(chunk));
  } else if (type === "Directory") tree.addFolder(path);
  else if (type === "SymbolicLink") tree.addLink(path, linkpath, "symbolic");
  else if (type === "Link") tree.addLink(path, linkpath, "hard");
  else rejectEntry(entry);
  entry.resume();
}

function rejectEntry({ path, type }: ReadEntry): never {
  throw entryError(path, `is not a regular file or folder (${type})`);
}

/** Packs a folder of regular files, so that the cache can keep it as one entry. */
export async function packTar(folder: string, file: string): Promise<void> {
  await create({ file, cwd: folder, portable: true, noMtime: true, strict: true }, ["."]);
}
