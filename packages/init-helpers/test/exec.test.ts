import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "../../../test/support/until.ts";
import { env, exec } from "../src/index.ts";
import { initHarness } from "./harness.ts";

const sh = (script, options) => exec({ command: ["/bin/sh", "-c", script], ...options });
const PATH = process.env.PATH;

/** A zombie has ended too. */
function isRunning(pid) {
  return existsSync(`/proc/${pid}`) && !/^\d+ \(.*\) Z/.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
}

test("arguments arrive unchanged, with exported variables and without secret ones", async () => {
  const motd = "a \"b\" 'c'\n$(id) {{ env.HOME }} *";
  const { run } = await initHarness({
    gameServer: { annotations: { motd } },
    env: { KEY: "hunter22", OTHER: "swordfish" },
  });
  const script =
    "fs.writeFileSync(process.env.AGONES_INIT_RESULT, JSON.stringify({ args: process.argv.slice(1), env: process.env }))";
  const { steps } = await run([
    exec({
      command: [process.execPath, "-e", script, "{{ gameServer.annotations.motd }}", ""],
      env: { MINE: { env: "OTHER" } },
    }),
    env({ vars: { LATER: { env: "KEY" } } }),
  ]);
  expect(steps.exec.args).toEqual([motd, ""]);
  expect(steps.exec.env).toMatchObject({ GAMESERVER_PORT: "7777", MINE: "swordfish" });
  expect(Object.keys(steps.exec.env).filter((name) => name === "KEY" || name === "OTHER")).toEqual([]);
});

test("hands values to later steps and the game, and logs its output", async () => {
  const { run, logs, read, output } = await initHarness();
  const script =
    'echo working; echo "seed=a=b" >>"$AGONES_INIT_RESULT"; echo pw=hunter22 >>"$AGONES_INIT_RESULT"; echo "MAP=de dust" >"$AGONES_INIT_EXPORT"';
  const result = await run([
    sh(script, { secretValues: ["pw"] }),
    env({ vars: { SEED: "{{ steps.exec.seed }}" } }),
  ]);
  expect(result.env).toMatchObject({ MAP: "de dust", SEED: "a=b" });
  expect(logs).toContainEqual(
    expect.objectContaining({ step: "exec", message: "working", stream: "stdout" }),
  );
  expect(read("agones.json")).not.toContain("hunter22");
  expect(readdirSync(output).sort()).toEqual(["agones.env", "agones.json"]);
});

test.each([
  [sh("echo no disk >&2; exit 3"), '"/bin/sh" exited with code 3; its last line: no disk'],
  [sh('echo nonsense >"$AGONES_INIT_RESULT"'), "$AGONES_INIT_RESULT: line 1 is not NAME=value"],
  [sh('echo token=abcdefgh >"$AGONES_INIT_RESULT"', { secretValues: ["tokn"] }), 'did you mean "token"?'],
  [sh("true", { cwd: "/nonexistent" }), "there is no folder /nonexistent"],
  [exec({ command: ["/nonexistent/program"] }), "it is not found"],
  [exec({ command: ["{{ env.PROGRAM }}"] }), "must start with the program's name"],
  [exec({ command: "echo hello" }), "expected a list"],
])("failure %# names its cause", async (step, message) => {
  const { run } = await initHarness();
  await expect(run([step])).rejects.toThrow(message);
});

test("only exit code 75 is retried, and undo runs once", async () => {
  const { run, read } = await initHarness({ env: { PATH } });
  const script = 'cd "$AGONES_INIT_OUTPUT"; echo try >>log; [ "$(wc -l <log)" -lt 2 ] && exit 75; exit 1';
  const undo = ["/bin/sh", "-c", 'echo undo >>"$AGONES_INIT_OUTPUT/log"'];
  await expect(run([sh(script, { undo })])).rejects.toThrow("exited with code 1");
  expect(read("log")).toBe("try\ntry\nundo\n");
});

test.each([
  ["a timeout", "wait", false],
  ["the program's exit", "exit 0", true],
])("%s ends children that ignore SIGTERM", async (_, ending, ok) => {
  const { run, read } = await initHarness({ env: { PATH } });
  const script = `trap "" TERM; sleep 60 & echo $! >"$AGONES_INIT_OUTPUT/pid"; ${ending}`;
  const { steps } = await run([sh(script, { timeout: "1s", optional: true })]);
  expect(steps.exec.ok).toBe(ok);
  const pid = Number(read("pid"));
  expect(pid).toBeGreaterThan(0);
  await until(() => !isRunning(pid));
});

test("SIGTERM ends the program, undoes earlier steps and exits 143", async () => {
  const config = `steps:
  - { uses: exec, command: ["true"], undo: [touch, undone] }
  - { uses: exec, command: [sh, -c, "echo $$; exec sleep 60"] }`;
  const { start, folder, output } = await initHarness({ files: { "init.yaml": config } });
  const run = start(["run", "--config", "init.yaml", "--output", "out"]);
  const { message: pid } = await until(() => run.logs.find(({ stream }) => stream));
  run.child.kill("SIGTERM");
  expect((await run.ended).code).toBe(143);
  expect([isRunning(pid), existsSync(join(folder, "undone")), readdirSync(output)]).toEqual([
    false,
    true,
    [],
  ]);
});
