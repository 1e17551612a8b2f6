// Builds archives byte by byte, since ordinary tools refuse to make the broken ones.
import { crc32, deflateRawSync, gzipSync } from "node:zlib";
import { Header } from "tar";

/** Each entry has `path`, and may have `content`, `mode`, `link` (a symbolic link's target) and `size` (a lie). */
export function zip(entries) {
  const [bodies, directory] = [[], []];
  let offset = 0;
  for (const {
    path,
    link,
    content = link ?? "",
    mode = 0o600,
    size,
    crc = crc32(content),
    flags = 0,
  } of entries) {
    const [name, data] = [Buffer.from(path), deflateRawSync(content)];
    const shared = [
      [2, 20],
      [2, flags],
      [2, 8],
      [4, 0],
      [4, crc],
      [4, data.length],
      [4, size ?? Buffer.byteLength(content)],
      [2, name.length],
      [2, 0],
    ];
    const attributes = ((link ? 0o120000 : 0) | mode) * 0x10000;
    directory.push(
      fields([4, 0x02014b50], [2, 0x314], ...shared, [6, 0], [4, attributes], [4, offset]),
      name,
    );
    bodies.push(Buffer.concat([fields([4, 0x04034b50], ...shared), name, data]));
    offset += bodies.at(-1).length;
  }
  const listing = Buffer.concat(directory);
  const end = fields(
    [4, 0x06054b50],
    [4, 0],
    [2, entries.length],
    [2, entries.length],
    [4, listing.length],
    [4, offset],
    [2, 0],
  );
  return Buffer.concat([...bodies, listing, end]);
}

function fields(...values) {
  return Buffer.concat(
    values.map(([width, value]) => {
      const bytes = Buffer.alloc(width);
      bytes.writeUIntLE(value, 0, width);
      return bytes;
    }),
  );
}

/** As `zip`; an entry may also have a tar `type`. */
export function tar(entries) {
  const blocks = entries.flatMap(({ path, link, content = "", mode = 0o600, size, type }) => {
    const body = Buffer.from(content);
    const usual = link ? "SymbolicLink" : path.endsWith("/") ? "Directory" : "File";
    const header = new Header({ path, mode, size: size ?? body.length, type: type ?? usual, linkpath: link });
    header.encode();
    return [header.block, body, Buffer.alloc(-body.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

export const tarGz = (entries) => gzipSync(tar(entries));
