// Times agones-wait.sh, with the sidecar up, against one wget and against the official client's read job (the peer).
// It needs busybox, dash and GNU wget. Set AGONES_SDK_SERVER_BIN to the path of Agones' sdk-server; without it, the
// local test sidecar is used. Exits 1 if a result is over its limit.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { interleaved } from "./support/measure.ts";
import { startSidecar } from "./support/sidecars.ts";

/** The most that the script may take, as a fraction of the peer's time. */
const LIMIT = 0.1;

const here = (path: string): string => join(import.meta.dirname, path);
const script = [here("../packages/init-helpers/dist/bin/agones-wait.sh"), "--for", "address"];
const systemPath = "/usr/bin:/bin";
const busybox = execFileSync("sh", ["-c", "command -v busybox"], { encoding: "utf8" }).trim();
const applets = mkdtempSync(join(tmpdir(), "agones-bench-"));
for (const name of ["sh", "wget", "sleep"]) symlinkSync(busybox, join(applets, name));

const sidecar = await startSidecar(process.env.AGONES_SDK_SERVER_BIN);
const wget = ["wget", "-qO-", `http://127.0.0.1:${sidecar.env.AGONES_SDK_HTTP_PORT}/gameserver`];
const JOBS: Record<string, { words: string[]; PATH: string; baseline?: string }> = {
  peer: { words: [process.execPath, here("jobs/peer-read.cjs")], PATH: systemPath },
  "busybox wget": { words: wget, PATH: applets },
  "script, busybox": { words: ["sh", ...script], PATH: applets, baseline: "busybox wget" },
  "GNU wget": { words: wget, PATH: systemPath },
  "script, dash and GNU wget": { words: ["dash", ...script], PATH: systemPath, baseline: "GNU wget" },
};

async function time(name: string): Promise<number> {
  const { words, PATH } = JOBS[name];
  const startedAt = performance.now();
  const child = spawn(words[0], words.slice(1), {
    env: { ...sidecar.env, PATH },
    stdio: "ignore",
    timeout: 60_000,
  });
  const [code] = await once(child, "exit");
  if (code !== 0) throw new Error(`${name} exited with ${code}`);
  return performance.now() - startedAt;
}

try {
  const ms = await interleaved(Object.keys(JOBS), 31, time);
  const rows = Object.entries(JOBS).map(([job, { baseline }]) => ({
    job,
    ms: Number(ms[job].toFixed(1)),
    "x peer": Number((ms[job] / ms.peer).toFixed(3)),
    ...(baseline && {
      "x wget": Number((ms[job] / ms[baseline]).toFixed(2)),
      verdict: ms[job] <= LIMIT * ms.peer ? "holds" : "MISSED",
    }),
  }));
  console.table(rows);
  if (rows.some(({ verdict }) => verdict === "MISSED")) process.exitCode = 1;
} finally {
  await sidecar.close();
  rmSync(applets, { recursive: true, force: true });
}
