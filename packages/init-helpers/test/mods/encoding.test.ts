import { readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { startModrinth } from "../../../../test/doubles/modrinth.ts";
import { closedAfterTest } from "../../../../test/support/clean-up.ts";
import { zip } from "./archives.ts";
import { checksum, modeOf, modsHarness, pathsIn } from "./harness.ts";

const TEXT = "sv_cheats 0\n".repeat(100);
const encoded = (encoding, content) => ({ content, headers: { "content-encoding": encoding } });

test.each([
  ["gzip", gzipSync],
  ["X-Gzip, aws-chunked", gzipSync],
  ["deflate", deflateSync],
  ["br", brotliCompressSync],
  ["UTF-8", (text) => text],
])(
  "a file sent as %s arrives as its author wrote it, also after a dropped connection",
  async (encoding, encode) => {
    const { install, url, contents, server, target } = await modsHarness({
      a: { ...encoded(encoding, encode(TEXT)), cuts: [10] },
      b: encoded(encoding, encode(TEXT)),
      c: encoded(encoding, encode(zip([{ path: "x", content: "X" }]))),
    });
    const { items } = await install({
      items: [{ url: url("a") }, { url: url("b"), sha256: checksum(TEXT) }, { url: url("c"), extract: true }],
    });
    expect(contents()).toEqual({ a: TEXT, b: TEXT, x: "X" });
    expect([items[0].sha256, modeOf(target, "a")]).toEqual([checksum(TEXT), "644"]);
    expect(server.requests.flatMap(({ headers }) => headers.range ?? [])).toEqual(["bytes=10-"]);
  },
);

test("the bytes stay as sent if the checksum or a .gz name says that they are the file", async () => {
  const packed = gzipSync(TEXT);
  const { install, url, target } = await modsHarness({
    a: encoded("gzip", packed),
    "b.gz": encoded("gzip", packed),
  });
  await install({ items: [{ url: url("a"), sha256: checksum(packed) }, { url: url("b.gz") }] });
  for (const name of ["a", "b.gz"]) expect(readFileSync(join(target, name)).equals(packed)).toBe(true);
});

describe("a declared size is that of the decoded file", () => {
  async function installEncoded(content) {
    const { install, contents } = await modsHarness();
    const { apiUrl, cdn } = closedAfterTest(await startModrinth({ a: {} }));
    cdn.files["a-v1"] = encoded("gzip", gzipSync(content));
    await install({
      modrinth: { gameVersion: "1.21.1", loader: "fabric", apiUrl },
      items: [{ modrinth: "a" }],
    });
    return contents();
  }

  test("so a whole file is installed", async () => {
    expect(await installEncoded("a 1.0.0")).toEqual({ "a-1.0.0.jar": "a 1.0.0" });
  });

  test("so a short one is refused", async () => {
    await expect(installEncoded("a")).rejects.toThrow("has only 1 of the 7 bytes");
  });
});

test("parts in two encodings are never joined", async () => {
  const file = { content: TEXT, cuts: [10] };
  Object.defineProperty(file, "headers", {
    get: () => (file.cuts.length > 0 ? { "content-encoding": "gzip" } : {}),
  });
  const { install, url, contents, server } = await modsHarness({ a: file });
  await install({ items: [{ url: url("a") }], retries: 1 });
  expect(contents()).toEqual({ a: TEXT });
  expect(server.requests.map(({ headers }) => headers.range)).toEqual([undefined, "bytes=10-", undefined]);
});

test.each([
  ["a bomb", encoded("gzip", gzipSync(Buffer.alloc(2 ** 21))), "raise limits.download"],
  ["a wrong label", encoded("gzip", TEXT), "Content-Encoding gzip, which cannot be decoded"],
  ["zstd", encoded("zstd", TEXT), "Content-Encoding zstd, which cannot be decoded"],
])("%s is refused, and leaves no file", async (_, a, message) => {
  const { install, url, target } = await modsHarness({ a });
  await expect(install({ items: [{ url: url("a") }], limits: { download: "1MiB" } })).rejects.toThrow(
    message,
  );
  expect(pathsIn(target)).toEqual([]);
});
