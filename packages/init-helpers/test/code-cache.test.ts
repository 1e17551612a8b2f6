import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { AGONES_INIT, start } from "../../../test/support/commands.ts";
import { temporaryFolder } from "../../../test/support/folders.ts";

/** A copy of the built commands whose code cache has been written. */
async function cachedCopy() {
  const bin = temporaryFolder();
  cpSync(dirname(AGONES_INIT), bin, { recursive: true });
  const help = async (env) =>
    (await start(process.execPath, [join(bin, "agones-init.cjs"), "run", "--help"], { env }).ended).stdout;
  const expected = await help({ AGONES_INIT_WRITE_CODE_CACHE: "1" });
  const rewrite = (folder, change) => {
    const paths = readdirSync(join(bin, folder)).map((name) => join(bin, folder, name));
    expect(paths.length).toBeGreaterThan(0);
    for (const path of paths) writeFileSync(path, change(readFileSync(path)));
  };
  return { help, expected, rewrite };
}

test.each([
  ["intact", (bytes) => bytes],
  ["empty", () => ""],
  ["cut short", (bytes) => bytes.subarray(0, bytes.length >> 1)],
  ["damaged in the middle", (bytes) => bytes.fill(7, bytes.length >> 2, bytes.length >> 1)],
])("a command gives the same result with a code cache that is %s", async (_, change) => {
  const { help, expected, rewrite } = await cachedCopy();
  rewrite("code-cache", change);
  expect([await help(), expected]).toEqual([expected, expect.stringContaining("Usage: agones-init run")]);
});

test("a cache is not used for code that has changed but kept its length", async () => {
  const { help, rewrite } = await cachedCopy();
  rewrite("chunks", (bytes) => String(bytes).replace("Usage: agones-init run", "USAGE: agones-init run"));
  expect(await help()).toContain("USAGE: agones-init run");
});
