import { closeSync, constants, createReadStream, fstatSync, openSync, readSync, statSync } from "node:fs";
import { codeOf, configError, messageOf } from "./errors.ts";

export const MIB = 1024 * 1024;

const READ_PROBLEMS: Record<string, string> = {
  ENOENT: "there is no such file; check the path and the volume mount",
  ENOTDIR: "part of the path is no folder; check the path",
  EISDIR: "it is a folder; name a file inside it",
  EACCES: "permission denied; make it readable to this container's user",
  ELOOP: "its links form a loop",
};

/** The name of `path` in messages. */
export function displayName(path: string): string {
  return path === "-" ? "standard input" : path;
}

/** Reads a file as people save them (see `decodeText`). Links are followed, and a pipe is refused. */
export function readTextFile(path: string, maxBytes: number): string {
  return decodeText(readBytes(path, maxBytes), path);
}

/** As `readTextFile`, for a path from the command line: `-` is standard input, and a pipe is welcome. */
export async function readTextArgument(path: string, maxBytes: number): Promise<string> {
  // A stream takes several milliseconds to load.
  if (path !== "-" && isRegularFile(path)) return readTextFile(path, maxBytes);
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path)) {
      size += chunk.length;
      if (size > maxBytes) throw tooLarge(maxBytes);
      chunks.push(chunk);
    }
  } catch (error) {
    throw unreadable(displayName(path), error);
  }
  return decodeText(Buffer.concat(chunks), displayName(path));
}

function isRegularFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function readBytes(path: string, maxBytes: number): Buffer {
  let descriptor: number | undefined;
  try {
    // Without O_NONBLOCK, opening a pipe that has no writer would hang.
    descriptor = openSync(path, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
    const stats = fstatSync(descriptor);
    if (stats.isDirectory()) throw new Error(READ_PROBLEMS.EISDIR);
    if (!stats.isFile()) throw new Error("it is no regular file");
    if (stats.size > maxBytes) throw tooLarge(maxBytes);
    const bytes = Buffer.allocUnsafe(stats.size);
    return bytes.subarray(0, readSync(descriptor, bytes));
  } catch (error) {
    throw unreadable(path, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

function tooLarge(maxBytes: number): Error {
  const limit = maxBytes >= MIB ? `${maxBytes / MIB} MiB` : `${maxBytes / 1024} KiB`;
  return new Error(`it is over the limit of ${limit}`);
}

function unreadable(name: string, error: unknown): Error {
  return configError(`cannot read ${name}: ${READ_PROBLEMS[codeOf(error) ?? ""] ?? messageOf(error)}`, error);
}

/** UTF-8 or UTF-16, with or without a byte order mark, as text whose lines end in LF. */
export function decodeText(bytes: Uint8Array, name: string): string {
  let text: string;
  try {
    text = new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch (error) {
    throw configError(`cannot read ${name}: it is neither UTF-8 nor UTF-16; save it as UTF-8`, error);
  }
  if (text.includes("\0"))
    throw configError(`cannot read ${name}: it holds NUL bytes; save it as UTF-8 text`);
  return text.replace(/\r\n?/g, "\n");
}

function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return "utf-16be";
  return "utf-8";
}
