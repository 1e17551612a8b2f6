import { isUtf8 } from "node:buffer";
import { constants } from "node:fs";
import { crc32 } from "node:zlib";
import yauzl, { type Entry, type ZipFile } from "yauzl";
import { entryError, type UnpackedTree } from "./tree.ts";

const MAX_LINK_BYTES = 4096;

export async function readZip(path: string, tree: UnpackedTree, signal: AbortSignal): Promise<void> {
  const zip = await yauzl.openPromise(path, { decodeStrings: false, autoClose: false });
  try {
    for await (const entry of zip.eachEntry()) {
      signal.throwIfAborted();
      const name = nameOf(entry);
      const mode = entry.externalFileAttributes >>> 16;
      const type = mode & constants.S_IFMT;
      if (entry.isEncrypted()) throw entryError(name, "is encrypted");
      if (/[\\/]$/.test(name) || type === constants.S_IFDIR) tree.addFolder(name);
      else if (type === constants.S_IFLNK && entry.uncompressedSize <= MAX_LINK_BYTES) {
        const chunks: Buffer[] = [];
        await readEntry(zip, entry, signal, (chunk) => chunks.push(chunk));
        tree.addLink(name, Buffer.concat(chunks).toString(), "symbolic");
      } else {
        tree.beginFile(name, mode);
        await readEntry(zip, entry, signal, (chunk) => tree.write(chunk));
      }
    }
  } finally {
    zip.close();
  }
}

/** macOS writes UTF-8 names without the flag that says so. */
function nameOf({ fileNameRaw, generalPurposeBitFlag, extraFields }: Entry): string {
  if (isUtf8(fileNameRaw)) return fileNameRaw.toString();
  return yauzl.getFileNameLowLevel(generalPurposeBitFlag, fileNameRaw, extraFields, false);
}

/** yauzl checks the declared size, but not the CRC. */
async function readEntry(
  zip: ZipFile,
  entry: Entry,
  signal: AbortSignal,
  take: (chunk: Buffer) => unknown,
): Promise<void> {
  let crc = 0;
  for await (const chunk of await zip.openReadStreamPromise(entry)) {
    signal.throwIfAborted();
    crc = crc32(chunk, crc);
    take(chunk);
  }
  if (crc !== entry.crc32) throw entryError(nameOf(entry), "is damaged");
}
