// Builds zip files byte by byte, after PKWARE's APPNOTE, since ordinary tools refuse to make the broken ones.
import { crc32, deflateRawSync } from "node:zlib";

export interface ZipEntry {
  path: string;
  content?: string | Uint8Array;
  mode?: number;
  /** Makes it a symbolic link to this target. */
  link?: string;
  /** `size` and `crc` replace the true values. */
  size?: number;
  crc?: number;
  flags?: number;
}

type Field = [width: number, value: number];

const MAX_16_BITS = 0xffff;

export function zip(entries: readonly ZipEntry[]): Buffer {
  const bodies: Buffer[] = [];
  const directory: Buffer[] = [];
  let offset = 0;
  for (const entry of entries) {
    const { path, link, content = link ?? "", mode = 0o600, flags = 0 } = entry;
    const { size = Buffer.byteLength(content), crc = crc32(content) } = entry;
    const [name, data] = [Buffer.from(path), deflateRawSync(content)];
    const shared = fields(
      [2, 20],
      [2, flags],
      [2, 8],
      [4, 0],
      [4, crc],
      [4, data.length],
      [4, size],
      [2, name.length],
      [2, 0],
    );
    const attributes = ((link ? 0o120000 : 0) | mode) * 0x10000;
    directory.push(
      fields([4, 0x02014b50], [2, 0x314]),
      shared,
      fields([6, 0], [4, attributes], [4, offset]),
      name,
    );
    const body = Buffer.concat([fields([4, 0x04034b50]), shared, name, data]);
    bodies.push(body);
    offset += body.length;
  }
  const listing = Buffer.concat(directory);
  const count = Math.min(entries.length, MAX_16_BITS);
  const end = fields(
    [4, 0x06054b50],
    [4, 0],
    [2, count],
    [2, count],
    [4, listing.length],
    [4, offset],
    [2, 0],
  );
  const zip64 = count === MAX_16_BITS ? zip64End(entries.length, listing.length, offset) : [];
  return Buffer.concat([...bodies, listing, ...zip64, end]);
}

/** The record and locator that hold a count too large for the ordinary end record. */
function zip64End(count: number, size: number, offset: number): Buffer[] {
  return [
    fields(
      [4, 0x06064b50],
      [8, 44],
      [2, 45],
      [2, 45],
      [8, 0],
      [8, count],
      [8, count],
      [8, size],
      [8, offset],
    ),
    fields([4, 0x07064b50], [4, 0], [8, offset + size], [4, 1]),
  ];
}

function fields(...values: Field[]): Buffer {
  const bytes = Buffer.alloc(values.reduce((sum, [width]) => sum + width, 0));
  let at = 0;
  for (const [width, value] of values) {
    bytes.writeUIntLE(value, at, Math.min(width, 6));
    at += width;
  }
  return bytes;
}
