import { lstat, open, readdir } from "node:fs/promises";
import { join } from "node:path";
import { InitError, messageOf } from "../../../support/errors.ts";
import { entryError, type Tree } from "./tree.ts";

/** An entry, an empty archive, and the mark of a split one. */
const ZIP_SIGNATURES = ["PK\x03\x04", "PK\x05\x06", "PK\x07\x08"];

/** Fills `tree` from an archive, whose kind is told by its first bytes. */
export async function unpack(archive: string, tree: Tree, signal: AbortSignal): Promise<void> {
  const head = await headOf(archive);
  // A tar file starts with a name, which may well start with PK.
  const isZip = ZIP_SIGNATURES.includes(head.slice(0, 4));
  const isGzip = head.startsWith("\x1f\x8b");
  try {
    if (isZip) await (await import("./zip.ts")).readZip(archive, tree, signal);
    else if (isGzip || head.startsWith("ustar", 257)) {
      await (await import("./tar.ts")).readTar(archive, isGzip, tree, signal);
    } else throw new InitError('it is no zip, tar.gz or tar file; check the URL, or remove "extract"');
    tree.finish();
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof InitError || "syscall" in Object(error)) throw error;
    throw new InitError(`the archive cannot be read: ${messageOf(error)}`, { cause: error });
  } finally {
    tree.close();
  }
}

async function headOf(path: string): Promise<string> {
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(512)).finally(() => file.close());
  return buffer.toString("latin1");
}

/** Holds what another program put under `tree.root` to the rules of an archive. */
export async function adopt(tree: Tree, folder = ""): Promise<void> {
  for (const name of await readdir(join(tree.root, folder))) {
    const path = join(folder, name);
    const stats = await lstat(join(tree.root, path));
    if (name.includes("\\")) throw entryError(path, "has a backslash in its name");
    if (stats.isFile()) tree.adoptFile(path, stats);
    else if (stats.isDirectory()) {
      tree.addFolder(path);
      await adopt(tree, path);
    } else throw entryError(path, "is no plain file or folder");
  }
}
