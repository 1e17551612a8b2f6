import { constants } from "node:fs";
import { entryError, type UnpackedTree } from "./tree.ts";
import { nameOf, ZipFile } from "./zip-file.ts";

const MAX_LINK_BYTES = 4096;

export function readZip(path: string, tree: UnpackedTree, signal: AbortSignal): Promise<void> {
  return ZipFile.use(path, signal, async (zip) => {
    tree.checkEntryCount(zip.entryCount);
    for await (const entry of zip.entries()) {
      const name = nameOf(entry);
      const mode = entry.externalFileAttributes >>> 16;
      const type = mode & constants.S_IFMT;
      if (entry.isEncrypted()) throw entryError(name, "is encrypted");
      if (/[\\/]$/.test(name) || type === constants.S_IFDIR) tree.addFolder(name);
      else if (type === constants.S_IFLNK && entry.uncompressedSize <= MAX_LINK_BYTES) {
        tree.addLink(name, await zip.readText(entry), "symbolic");
      } else {
        tree.beginFile(name, mode);
        await zip.read(entry, (chunk) => tree.write(chunk));
      }
    }
  });
}
