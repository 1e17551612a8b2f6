// Counts work rather than timing it. bench/growth/mods.ts has the times and the memory.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "../../../../test/support/until.ts";
import { tarGz, zip } from "./archives.ts";
import { checksum, contentsOf, modsHarness } from "./harness.ts";

const numbers = (count) => Array.from({ length: count }, (_, index) => String(index));

/** Runs the built command, and counts the calls of one `fs` function whose path contains `part`. */
async function countingCalls({ folder, env, startStep }, step, name, part) {
  const [hook, result] = [join(folder, "hook.cjs"), join(folder, "calls")];
  writeFileSync(
    hook,
    `const fs = require("node:fs"), real = fs.${name}; let calls = 0;
    fs.${name} = (path, ...rest) => (String(path).includes("${part}") && calls++, real(path, ...rest));
    process.on("exit", () => fs.writeFileSync(${JSON.stringify(result)}, String(calls)));`,
  );
  env.NODE_OPTIONS = `--require ${hook}`;
  return { ...(await startStep(step).ended), calls: Number(readFileSync(result, "utf8")) };
}

test("filling a cold cache looks at each entry once", async () => {
  const names = numbers(60);
  const harness = await modsHarness(Object.fromEntries(names.map((name) => [name, name])));
  const items = names.map((name) => ({ url: harness.url(name), sha256: checksum(name) }));
  const { code, calls } = await countingCalls(harness, { items, cache: harness.cache }, "lstatSync", "/v1/");
  expect([code, calls]).toEqual([0, names.length]);
});

describe.each([
  ["zip", zip, 0],
  ["tar.gz", tarGz, 512],
])("a %s file", (_, pack, mostWritten) => {
  test("with too many entries is refused before most of them are written", async () => {
    const harness = await modsHarness({ pack: pack(numbers(3001).map((path) => ({ path }))) });
    const step = { items: [{ url: harness.url("pack"), extract: true }], limits: { entries: 3000 } };
    const { messages, calls } = await countingCalls(harness, step, "openSync", "-unpacked/");
    expect(messages).toContain("raise limits.entries");
    expect(calls).toBeLessThanOrEqual(mostWritten);
  });
});

test("SIGTERM stops an archive's files from being moved into place, and leaves none", async () => {
  const harness = await modsHarness({ pack: tarGz(numbers(300).map((path) => ({ path }))) });
  const hook = join(harness.folder, "slow-disk.cjs");
  writeFileSync(
    hook,
    `const fs = require("node:fs"), real = fs.renameSync;
    fs.renameSync = (...paths) => (Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30), real(...paths));`,
  );
  harness.env.NODE_OPTIONS = `--require ${hook}`;
  const command = harness.startStep({ items: [{ url: harness.url("pack"), extract: true }] });
  const target = join(harness.folder, "pod/mods");
  await until(() => existsSync(join(target, "0")));
  command.child.kill("SIGTERM");
  expect((await command.ended).code).toBe(143);
  expect(contentsOf(target)).toEqual({});
});
