// Measures the CPU used while waiting for a late sidecar, and how soon the wait ends once it is up. Linux only.
// Set AGONES_SDK_SERVER_BIN to the path of Agones' sdk-server; without it, the local test sidecar is used.
import { setTimeout as sleep } from "node:timers/promises";
import { median, runNode } from "./support/measure.ts";
import { closedGate, startSidecar } from "./support/sidecars.ts";

const ROUNDS = 9;

const WAITER = `import { connect } from "agones-ts/sdk";
let before, since;
setTimeout(() => ([before, since] = [process.cpuUsage(), Date.now()]), 1000);
const sdk = await connect();
const [at, { user, system }] = [Date.now(), process.cpuUsage(before)];
console.log(JSON.stringify({ at, percent: (user + system) / 10 / (at - since) }));
await sdk.close();`;

const sidecar = await startSidecar(process.env.AGONES_SDK_SERVER_BIN);
const rows = [];
try {
  for (const transport of ["auto", "http", "grpc"]) {
    const [noticeMs, percents]: number[][] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      const gate = await closedGate(sidecar);
      const waiting = runNode(["--input-type=module", "-e", WAITER], {
        ...gate.env,
        AGONES_SDK_TRANSPORT: transport,
      });
      await sleep(4000 + round * 7);
      await gate.open();
      const openedAt = Date.now();
      const { at, percent } = JSON.parse((await waiting.finally(gate.close)).stdout);
      noticeMs.push(at - openedAt);
      percents.push(percent);
    }
    const corePercent = Number(median(percents).toFixed(1));
    rows.push({
      transport,
      "notice, ms": median(noticeMs),
      "slowest, ms": Math.max(...noticeMs),
      corePercent,
    });
  }
} finally {
  await sidecar.close();
}
console.table(rows);
