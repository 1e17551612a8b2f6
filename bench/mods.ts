// Fetches and verifies a 1 GiB mod from loopback, compared with `curl | tee | sha256sum`. Exits 1 if over a limit.
// Needs Linux and 3 GiB in the temporary folder. Run: npx tsx bench/mods.ts
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { promisify } from "node:util";
import { startHttpServer } from "../test/doubles/http-server.ts";
import { interleaved, runNode } from "./support/measure.ts";
import { startSidecar } from "./support/sidecars.ts";

const MIB = 2 ** 20;
const SIZE = 1024 * MIB;
const ROUNDS = 5;
const MAX_RATIO = 1.3;
const MAX_PEAK_MIB = 150;

const here = (path: string): string => join(import.meta.dirname, path);
const blocks: Buffer[] = Array(SIZE / MIB).fill(randomBytes(MIB));
const sha256 = blocks.reduce((hash, block) => hash.update(block), createHash("sha256")).digest("hex");
const folder = mkdtempSync(join(tmpdir(), "agones-bench-"));
const [output, cache] = [join(folder, "out"), join(folder, "cache")];
const file = join(output, "mod.bin");
const sidecar = await startSidecar(undefined);
const server = await startHttpServer((_, response) => {
  Readable.from(blocks).pipe(response.writeHead(200, { "content-length": SIZE }));
  return undefined;
});
const url = `${server.url}/mod.bin`;

interface Sample {
  ms: number;
  peakMiB?: number;
}

async function pipeInto(hasher: string): Promise<Sample> {
  const startedAt = performance.now();
  const script = `curl -q -fsS "$1" | tee "$2" | ${hasher}`;
  const options = { env: { PATH: process.env.PATH }, timeout: 60_000 };
  const { stdout } = await promisify(execFile)("sh", ["-c", script, "sh", url, file], options);
  assert.ok(stdout.includes(sha256));
  return { ms: performance.now() - startedAt };
}

/** The whole command, from its start through the wait for the sidecar to its exit. */
async function ours(settings: object, expectedRequests: number): Promise<Sample> {
  const config = join(folder, "init.json");
  const step = { uses: "mods", to: ".", items: [{ url, sha256 }], ...settings };
  writeFileSync(config, JSON.stringify({ output, steps: [step] }));
  const command = [here("../packages/init-helpers/dist/bin/agones-init.cjs"), "run", "--config", config];
  const before = server.requests.length;
  const run = await runNode(["--require", here("support/report-peak.cjs"), ...command], sidecar.env);
  assert.equal(server.requests.length - before, expectedRequests);
  return { ms: run.endedAt - run.startedAt, peakMiB: Number(run.stdout) / 1024 };
}

const PEER = "curl | tee | sha256sum";
const OURS = "agones-init";
const contenders: Record<string, () => Promise<Sample>> = {
  [PEER]: () => pipeInto("sha256sum"),
  // Not every sha256sum uses the processor's SHA instructions; OpenSSL does, as Node does.
  "curl | tee | openssl sha256": () => pipeInto("openssl sha256"),
  [OURS]: () => ours({}, 1),
  "agones-init, cold cache": () => ours({ cache: { path: cache } }, 1),
  "agones-init, warm cache": () => ours({ cache: { path: cache } }, 0),
};

try {
  const peaks: Record<string, number> = {};
  const ms = await interleaved(Object.keys(contenders), ROUNDS, async (name) => {
    if (name === PEER) rmSync(cache, { recursive: true, force: true });
    rmSync(output, { recursive: true, force: true });
    mkdirSync(output);
    const sample = await contenders[name]();
    assert.equal(statSync(file).size, SIZE);
    if (sample.peakMiB) peaks[name] = Math.max(peaks[name] ?? 0, Math.round(sample.peakMiB));
    return sample.ms;
  });
  const row = (name: string) => ({
    "median ms": Math.round(ms[name]),
    "x peer": Number((ms[name] / ms[PEER]).toFixed(2)),
    ...(name in peaks && { "highest peak MiB": peaks[name] }),
  });
  console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}, ${ROUNDS} rounds`);
  console.table(Object.fromEntries(Object.keys(contenders).map((name) => [name, row(name)])));
  const holds = ms[OURS] <= MAX_RATIO * ms[PEER] && Math.max(...Object.values(peaks)) < MAX_PEAK_MIB;
  console.log(`Within ${MAX_RATIO} x the peer and under ${MAX_PEAK_MIB} MiB: ${holds ? "met" : "MISSED"}`);
  if (!holds) process.exitCode = 1;
} finally {
  await Promise.all([server.close(), sidecar.close()]);
  rmSync(folder, { recursive: true, force: true });
}
