// Compares this project with the official client, @google-cloud/agones-sdk, which is called the peer here.
// Set AGONES_SDK_SERVER_BIN to the path of Agones' sdk-server; without it, the local test sidecar is used.
// The arguments choose which parts run: start, late, rate. Exits 1 if a result is over its limit.
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { commandAsInImage } from "./support/image-commands.ts";
import { interleaved, runNode } from "./support/measure.ts";
import { closedGate, startSidecar } from "./support/sidecars.ts";

const here = (path: string): string => join(import.meta.dirname, path);
const bin = (name: string): string => here(`../packages/init-helpers/dist/bin/${name}.cjs`);
const output = mkdtempSync(join(tmpdir(), "agones-bench-"));
const run = [bin("agones-init"), "run", "--output", output];

interface Job {
  args: string[];
  env?: Record<string, string>;
  /** The most that it may take, as a multiple of the time of the job `of`. */
  limit?: number;
  of?: "peer" | "node -e 0";
  /** Default: the peer's memory. */
  maxMiB?: number;
}

const threeSteps = ["run", "--output", output, "--config", here("jobs/init.yaml")];
const JOBS: Record<string, Job> = {
  "node -e 0": { args: ["-e", "0"] },
  peer: { args: [here("jobs/peer-read.cjs")] },
  "agones-wait": { args: [bin("agones-wait")], limit: 0.45 },
  "agones-init run, no config": { args: run, limit: 0.65 },
  "SDK script": { args: [here("jobs/ours-read.mjs")], limit: 0.8 },
  "SDK script that writes": { args: [here("jobs/write.mjs")], limit: 0.5, maxMiB: 50 },
  "SDK script that writes, undici": { args: [here("jobs/write.mjs"), "undici"] },
  "SDK script that writes, gRPC": { args: [here("jobs/write.mjs")], env: { AGONES_SDK_TRANSPORT: "grpc" } },
  "agones-init run, three steps": { args: [bin("agones-init"), ...threeSteps] },
  "the same, as the image starts it": {
    args: [await commandAsInImage(output), ...threeSteps],
    limit: 3.3,
    of: "node -e 0",
  },
};
const names = Object.keys(JOBS);
const round = (value: number, digits = 0): number => Number(value.toFixed(digits));

function verdict(holds: boolean): string {
  if (!holds) process.exitCode = 1;
  return holds ? "holds" : "MISSED";
}

async function start(): Promise<void> {
  const job = (name: string, flags: string[] = []) =>
    runNode([...flags, ...JOBS[name].args], { ...sidecar.env, ...JOBS[name].env });
  const ms = await interleaved(names, 31, (name) =>
    job(name).then(({ startedAt, endedAt }) => endedAt - startedAt),
  );
  const reporter = ["--require", here("support/report-peak.cjs")];
  const mib = await interleaved(names, 7, async (name) => Number((await job(name, reporter)).stdout) / 1024);
  const row = (name: string, { limit, of = "peer", maxMiB = mib.peer } = JOBS[name]) => ({
    ms: round(ms[name]),
    "x peer": round(ms[name] / ms.peer, 2),
    "x node": round(ms[name] / ms["node -e 0"], 2),
    "peak MiB": round(mib[name], 1),
    ...(limit && {
      limit: `${limit} x ${of}`,
      verdict: verdict(ms[name] <= limit * ms[of] && mib[name] < maxMiB),
    }),
  });
  console.log("Start to exit");
  console.table(Object.fromEntries(names.map((name) => [name, row(name)])));
}

async function late(): Promise<void> {
  const contenders = ["peer", "agones-wait", "agones-init run, no config", "SDK script"];
  const ms = await interleaved(contenders, 15, async (name, index) => {
    const gate = await closedGate(sidecar);
    const running = runNode(JOBS[name].args, gate.env);
    await sleep(500 + index * 173);
    await gate.open();
    const openedAt = performance.now();
    return (await running.finally(gate.close)).endedAt - openedAt;
  });
  const row = (name: string) => ({
    ms: round(ms[name], 1),
    "peer / ours": round(ms.peer / ms[name]),
    ...(name !== "peer" && { limit: 15, verdict: verdict(ms[name] * 15 <= ms.peer) }),
  });
  console.log("From a late sidecar's ports opening to exit");
  console.table(Object.fromEntries(contenders.map((name) => [name, row(name)])));
}

async function rate(): Promise<void> {
  const rows = [];
  for (const inFlight of [1, 64]) {
    const measure = async (client: string) =>
      Number((await runNode([here("jobs/call-rate.mjs"), client, String(inFlight)], sidecar.env)).stdout);
    const { peer, ours } = await interleaved(["peer", "ours"], 5, measure);
    rows.push({
      inFlight,
      peer: round(peer),
      ours: round(ours),
      "x peer": round(ours / peer, 2),
      verdict: verdict(ours >= peer),
    });
  }
  console.log("GetGameServer calls a second, over gRPC");
  console.table(rows);
}

const binary = process.env.AGONES_SDK_SERVER_BIN;
const sidecar = await startSidecar(binary);
try {
  console.log(
    `Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}, ${binary ? "Agones' sidecar" : "the local sidecar"}`,
  );
  const chosen = process.argv.slice(2);
  for (const [name, part] of Object.entries({ start, late, rate })) {
    if (chosen.length === 0 || chosen.includes(name)) await part();
  }
} finally {
  await sidecar.close();
  rmSync(output, { recursive: true, force: true });
}
