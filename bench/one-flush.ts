// Times `metadata`, `counters` and `lists` in one confirmed group, and a step with 30 labels, against a running sidecar.
// The sidecar must be in a cluster, since local mode has no flush. Its GameServer needs a counter and a list named
// `players`, each with a capacity of 2 or more, and both are overwritten.
//
//   AGONES_SDK_HTTP_PORT=9358 npx tsx bench/one-flush.ts [RUNS]
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runNode } from "./support/measure.ts";

/** A second flush cannot end before 1 s. */
const LIMIT_MS = 800;
const REQUIRED_SHARE = 19 / 20;
const AGONES_INIT = fileURLToPath(
  new URL("../packages/init-helpers/dist/bin/agones-init.cjs", import.meta.url),
);

const runs = Number(process.argv[2] ?? 20);
assert(Number.isInteger(runs) && runs > 0 && runs <= 1000, "RUNS must be a whole number from 1 to 1000");
const { AGONES_SDK_HTTP_PORT } = process.env;
assert(AGONES_SDK_HTTP_PORT, "set AGONES_SDK_HTTP_PORT to the port of a sidecar that may be written to");
const env = { AGONES_SDK_HTTP_PORT, AGONES_SDK_TRANSPORT: "http", AGONES_INIT_LOG_FORMAT: "json" };

/** Each run writes new values, since a write that changes nothing is not sent. */
const JOBS: Record<string, (value: string, run: number) => object[]> = {
  "metadata, counters and lists": (value, run) => [
    { uses: "metadata", labels: { bench: value }, annotations: { bench: value } },
    { uses: "counters", counters: { players: 1 + (run % 2) } },
    { uses: "lists", lists: { players: [value] } },
  ],
  "30 labels": (value) => [
    {
      uses: "metadata",
      labels: Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`bench-${index}`, value])),
    },
  ],
};

/** The time from the first step's start to the last step's end, read from the log. */
async function timeGroup(folder: string, steps: object[]): Promise<number> {
  const config = join(folder, "init.json");
  writeFileSync(config, JSON.stringify({ steps: [{ parallel: steps }] }));
  const { stderr } = await runNode([AGONES_INIT, "run", "--config", config, "--output", folder], env);
  const entries = stderr
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const times = entries.filter(({ step }) => step).map(({ time }) => Date.parse(time));
  assert(times.length >= 2 * steps.length, "the log lacks a step's start or end");
  return Math.max(...times) - Math.min(...times);
}

for (const [name, stepsOf] of Object.entries(JOBS)) {
  const times: number[] = [];
  for (let run = 0; run < runs; run++) {
    const folder = mkdtempSync(join(tmpdir(), "one-flush-"));
    times.push(
      await timeGroup(folder, stepsOf(String(Date.now()), run)).finally(() =>
        rmSync(folder, { recursive: true }),
      ),
    );
  }
  times.sort((a, b) => a - b);
  const inTime = times.filter((ms) => ms < LIMIT_MS).length;
  const holds = inTime >= runs * REQUIRED_SHARE;
  console.log(
    `${name}: ${inTime} of ${runs} under ${LIMIT_MS} ms${holds ? "" : " (MISSED)"}; median ${times[runs >> 1]} ms; all: ${times.join(" ")}`,
  );
  if (!holds) process.exitCode = 1;
}
