// Builds archives byte by byte, since ordinary tools refuse to make the broken ones.
import { gzipSync } from "node:zlib";
import { Header } from "tar";

export { zip } from "../../../../test/support/zip.ts";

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

/**
 * Made by 7-Zip with `-mm=Deflate64`. `b.txt` is 500 times "b". `far.txt` has one sentence before and after 50,000
 * times "x", which is further apart than plain Deflate can refer back.
 */
export const DEFLATE64_ZIP = Buffer.from(
  [
    "UEsDBBUAAAAJAPmDmV3I/RwTEQAAAPQBAAAFAAAAYi50eHTlwYEAAAAAgCDX/SEGqeJ5BlBLAwQVAAAACQD5g5ldMw8pZu0AAACo",
    "wwAABwAAAGZhci50eHTl30cRhFAUAEErT8GqWQMb2ED65KQeLHCjqvs6Kub+y6Id/68inl2a6/ikJfKxavpIU9bFcOTysa3xTt/b",
    "wuPxeDwej8fj8Xg8Ho/H4/F4PB6Px+PxeDwej8fj8Xg8Ho/H4/F4PB6Px+PxeDwej8fj8Xg8Ho/H4/F4PB6Px+PxeDwej8fj8Xg8",
    "Ho/H4/F4PB6Px+PxeDwej8fj8Xg8Ho/H4/F4PB6Px+PxeDwej8fj8Xg8Ho/H4/F4PB6Px+PxeDwej8fj8Xg8Ho/H4/F4PB6Px+Px",
    "eDwej8fj8Xg8Ho/H4/F4PB6Px+Ndypn3hh1QSwECPwMVAAAACQD5g5ldyP0cExEAAAD0AQAABQAkAAAAAAAAACCApIEAAAAAYi50",
    "eHQKACAAAAAAAAEAGAAuDFxwjZTdAQAAAAAAAAAAAAAAAAAAAABQSwECPwMVAAAACQD5g5ldMw8pZu0AAACowwAABwAkAAAAAAAA",
    "ACCApIE0AAAAZmFyLnR4dAoAIAAAAAAAAQAYAOIBXHCNlN0BAAAAAAAAAAAAAAAAAAAAAFBLBQYAAAAAAgACALAAAABGAQAAAAA=",
  ].join(""),
  "base64",
);
