// Windows compresses large files with Deflate64, which zlib lacks. zip.js reads it, but takes several times as long
// as yauzl for each entry, so it is used for these entries alone.
import { Reader, ZipReader } from "@zip.js/zip.js/index-native.js";

/** Gives the content of the entry whose header is at `offset`. Entries must be asked for in their order. */
export type Deflate64Reader = (offset: number) => Promise<AsyncIterable<Uint8Array>>;

interface RandomAccess {
  size: number;
  bytesAt(position: number, length: number): Uint8Array;
}

export function deflate64Reader(file: RandomAccess): Deflate64Reader {
  const reader = Object.assign(new Reader(undefined), {
    size: file.size,
    readUint8Array: async (position: number, length: number) =>
      new Uint8Array(file.bytesAt(position, length)),
  });
  // Names are checked where the files are written, by the same rules as in any other archive.
  const entries = new ZipReader(reader, { useWebWorkers: false }).getEntriesGenerator({
    filenameValidation: "tolerant",
  });
  return async (offset) => {
    for (let next = await entries.next(); !next.done; next = await entries.next()) {
      const entry = next.value;
      if (entry.offset !== offset || entry.directory) continue;
      let fail = (_: unknown): void => {};
      const { readable, writable } = new TransformStream<Uint8Array>({
        start(controller) {
          fail = (error) => controller.error(error);
        },
      });
      entry.getData(writable).catch(fail);
      return readable;
    }
    throw new Error("its list of entries is damaged");
  };
}
