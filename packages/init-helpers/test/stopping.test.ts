import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { AGONES_INIT, start as startProgram } from "../../../test/support/commands.ts";
import { testIf } from "../../../test/support/skip.ts";
import { until } from "../../../test/support/until.ts";
import { initHarness } from "./harness.ts";

const RUN = ["run", "--config", "init.yaml", "--output", "out"];

/** A run in its second step. The first one's undo lasts until the file `go` exists. */
async function startRun() {
  const config = `steps:
  - { uses: exec, command: ["true"], undo: [sh, -c, "for i in $(seq 500); do [ -e go ] || sleep 0.02; done"] }
  - { uses: exec, command: [sh, -c, "echo up; exec sleep 60"] }`;
  const { start, folder } = await initHarness({ files: { "init.yaml": config } });
  const run = start(RUN);
  await until(() => run.logs.some(({ message }) => message === "up"));
  return { run, finishUndo: () => writeFileSync(join(folder, "go"), "") };
}

test("two signals at once, as one Ctrl-C gives under dev or npm, still let the undo finish", async () => {
  const { run, finishUndo } = await startRun();
  for (const signal of ["SIGSTOP", "SIGINT", "SIGTERM", "SIGCONT"]) run.child.kill(signal);
  finishUndo();
  expect((await run.ended).messages).toMatch(/^undone$/m);
});

test("a later signal exits without waiting for the undo", async () => {
  const { run } = await startRun();
  const impatience = setInterval(() => run.child.kill("SIGINT"), 100);
  const { code, messages } = await run.ended.finally(() => clearInterval(impatience));
  expect([code, messages]).toEqual([130, expect.not.stringContaining("undone")]);
});

const testWithFullDevice = testIf(existsSync("/dev/full"), "needs /dev/full");

testWithFullDevice("a log that cannot be written does not stop the run", async () => {
  const { env, folder, state } = await initHarness({ files: { "init.yaml": "steps: [{ uses: ports }]" } });
  const args = ["-c", 'exec "$@" 2>/dev/full', "sh", process.execPath, AGONES_INIT, ...RUN];
  expect((await startProgram("sh", args, { env, cwd: folder }).ended).code).toBe(0);
  expect(state().steps.ports.ok).toBe(true);
});

describe("a log that nobody reads", () => {
  async function flood() {
    const config = `steps: [{ uses: exec, command: [sh, -c, "yes ${"x".repeat(4000)} | head -n 2000"] }]`;
    const { start, output } = await initHarness({ files: { "init.yaml": config } });
    const run = start(RUN);
    run.child.stderr.pause();
    return { run, output };
  }

  test("does not keep the process from exiting", async () => {
    const { run } = await flood();
    expect(await once(run.child, "exit")).toEqual([0, null]);
  });

  test("is not held in memory without bound", async () => {
    const { run, output } = await flood();
    await until(() => existsSync(join(output, "agones.json")));
    run.child.stderr.resume();
    const { length } = (await run.ended).logs;
    expect(length).toBeGreaterThan(0);
    expect(length).toBeLessThan(1500);
  });
});
