import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { AGONES_WAIT, agonesWait, start, startWait } from "../../../test/support/commands.ts";
import { testIf } from "../../../test/support/skip.ts";
import { until } from "../../../test/support/until.ts";
import { scriptedGateway } from "../../sdk/test/support/sidecars.ts";
import { initHarness } from "./harness.ts";

const count = (sidecar, name) => sidecar.calls.filter(({ method }) => method === name).length;
const TRAPPING = ["sh", "-c", 'trap "exit 42" TERM; echo up; for i in $(seq 300); do sleep 0.05; done'];

test("runs the command only once the sidecar answers, with its arguments untouched", async () => {
  const { env, sidecar } = await initHarness();
  const answer = sidecar.hang("GetGameServer");
  const run = startWait(["--quiet", "--", "printf", "%s|", "$HOME", "--help", "a b"], { env });
  await until(() => count(sidecar, "GetGameServer") > 0);
  expect(run.stdout).toBe("");
  answer();
  expect(await run.ended).toMatchObject({ code: 0, stdout: "$HOME|--help|a b|", stderr: "" });
});

test.each([
  [["address"], { state: "Scheduled", address: "192.0.2.7" }],
  [["state=Ready,Allocated"], { state: "Allocated" }],
  [["state=Shutdown"], { state: "Shutdown" }],
  [["label=map", "label=mode="], { labels: { map: "x", mode: "" } }],
  [["sdk", "annotation=example.com/match=a=b"], { annotations: { "example.com/match": "a=b" } }],
])("waits for %j", async (conditions, change) => {
  const { env, sidecar } = await initHarness({ addressDelayMs: Infinity });
  const run = startWait(
    conditions.flatMap((condition) => ["--for", condition]),
    { env },
  );
  await until(() => count(sidecar, "WatchGameServer") > 0);
  expect(run.child.exitCode).toBeNull();
  sidecar.update(change);
  expect((await run.ended).code).toBe(0);
});

test("a timeout exits 124, says what is missing, and runs nothing", async () => {
  const { env } = await initHarness({ gameServer: { labels: { "agones.dev/sdk-map": "x" } } });
  const run = await agonesWait(["--for", "label=map", "--timeout", "1s", "--", "echo", "ran"], { env });
  expect(run).toMatchObject({
    code: 124,
    stdout: "",
    messages: expect.stringContaining('did you mean "agones.dev/sdk-map"?'),
  });
});

test("with no condition, the command gets its variables from the sidecar's first answer", async () => {
  let requests = 0;
  const { env } = await scriptedGateway((_, response) => {
    if (requests++ === 0) response.end('{"status":{"state":"Scheduled","address":"10.0.0.7"}}');
    else response.writeHead(500).end('{"code":2,"message":"broken"}');
  });
  expect(await agonesWait(["--", "printenv", "GAMESERVER_ADDRESS"], { env })).toMatchObject({
    code: 0,
    stdout: "10.0.0.7\n",
  });
});

test("gives up on a GameServer that has ended", async () => {
  const { env } = await initHarness({ gameServer: { state: "Unhealthy" } });
  expect(await agonesWait(["--for", "state=Ready"], { env })).toMatchObject({
    code: 1,
    messages: expect.stringContaining("Unhealthy"),
  });
});

test.each([
  [["--for", "state=ready"], 'did you mean "Ready"?'],
  [["--for", "lable=a"], 'did you mean "label"?'],
  [["--for", "label"], "name a key"],
  [["./game"], "put -- before a command"],
  [["--"], "needs a command"],
])("%j exits 2", async (args, message) => {
  const { env } = await initHarness();
  expect(await agonesWait(args, { env })).toMatchObject({
    code: 2,
    messages: expect.stringContaining(message),
  });
});

test.each([
  [["sh", "-c", "sleep 1.2; exit 3"], 3],
  [["sh", "-c", "kill -KILL $$"], 137],
])("%j, which has no time limit, gives exit code %i", async (command, code) => {
  const { env } = await initHarness();
  expect((await agonesWait(["--timeout", "1s", "--", ...command], { env })).code).toBe(code);
});

test.each([
  ["no-such-program", 127],
  ["", 127],
  ["./log/game", 127],
  ["./log", 126],
])("the command %j gives exit code %i, and says why to kubectl describe", async (program, code) => {
  const { env, folder } = await initHarness({
    files: { log: "" },
    env: { AGONES_INIT_TERMINATION_LOG: "log" },
  });
  expect((await agonesWait(["--", program], { env, cwd: folder })).code).toBe(code);
  expect(readFileSync(join(folder, "log"), "utf8")).toContain(`cannot run "${program}"`);
});

test("passes a signal on, and lets the command decide", async () => {
  const { env } = await initHarness();
  const run = startWait(["--", ...TRAPPING], { env });
  await until(() => run.stdout);
  run.child.kill("SIGTERM");
  expect((await run.ended).code).toBe(42);
});

const AS_PID_1 = ["--user", "--map-root-user", "--pid", "--fork", "--kill-child"];
const canUnshare = spawnSync("unshare", [...AS_PID_1, "true"]).status === 0;

testIf(canUnshare, "needs unshare, with user and PID namespaces").each([
  ["while waiting", Infinity, 143],
  ["while the command runs", 0, 42],
])("as PID 1, SIGTERM works %s", async (_, startDelayMs, code) => {
  const { env } = await initHarness({ startDelayMs });
  const run = start("unshare", [...AS_PID_1, process.execPath, AGONES_WAIT, "--", ...TRAPPING], { env });
  await until(() => (startDelayMs === 0 ? run.stdout : run.stderr));
  process.kill(Number(execFileSync("pgrep", ["-P", String(run.child.pid)])), "SIGTERM");
  expect((await run.ended).code).toBe(code);
});

test("--ping-health pings while waiting and while the command runs, and never calls Ready", async () => {
  const health = { disabled: false, periodSeconds: 1, failureThreshold: 3, initialDelaySeconds: 0 };
  const { env, sidecar } = await initHarness({ gameServer: { health } });
  const run = startWait(["--ping-health", "--for", "state=Allocated", "--", ...TRAPPING], { env });
  await until(() => count(sidecar, "Health") > 0);
  sidecar.allocate();
  await until(() => run.stdout);
  const before = count(sidecar, "Health");
  await until(() => count(sidecar, "Health") > before + 1);
  run.child.kill("SIGTERM");
  expect((await run.ended).code).toBe(42);
  expect(count(sidecar, "Ready")).toBe(0);
});

test.each([
  ["state=Ready", { state: "Ready", deletionTimestamp: 1 }, "is being deleted"],
  ["address", { state: "Unhealthy" }, "is in state Unhealthy"],
  ["label=map", { state: "Shutdown", labels: { map: "x" } }, "is in state Shutdown"],
])("--for %s runs nothing on a server that meets it but has ended", async (condition, gameServer, reason) => {
  const { env } = await initHarness({ gameServer });
  expect(await agonesWait(["--for", condition, "--", "echo", "ran"], { env })).toMatchObject({
    code: 1,
    stdout: "",
    messages: expect.stringContaining(`${condition}: the GameServer ${reason}`),
  });
});
