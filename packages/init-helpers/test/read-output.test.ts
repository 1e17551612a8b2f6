import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { start } from "../../../test/support/commands.ts";
import { repository, temporaryFolder } from "../../../test/support/folders.ts";
import { counters, InitError } from "../src/index.ts";
import { readInitOutput } from "../src/output.ts";
import { initHarness } from "./harness.ts";

const RELEASED_OUTPUT = join(__dirname, "fixtures/release-0.1/out");

const exporting = (variables) => ({
  name: "exports",
  run({ exportEnv }) {
    for (const [name, value] of Object.entries(variables)) exportEnv(name, value);
  },
});

/** A copy of release 0.1's output, in which `edit` has changed one file. */
function outputWith(file, edit) {
  const folder = temporaryFolder();
  cpSync(RELEASED_OUTPUT, folder, { recursive: true });
  writeFileSync(join(folder, file), edit(readFileSync(join(folder, file), "utf8")));
  return folder;
}

const withKeys = (keys) => (text) => JSON.stringify({ ...JSON.parse(text), ...keys });

test("gives what the run returned, and leaves process.env alone", async () => {
  const { run, output } = await initHarness();
  const result = await run([exporting({ MOTD: "hello" })]);
  expect(await readInitOutput(output)).toEqual({ version: 1, ...result });
  expect(process.env.MOTD).toBeUndefined();
});

test("every value comes back exactly", async () => {
  const values = ["Bob's server", "", " a ", "'", "'\\''", "a\r\nb\n", "a\u2028b", "$HOME `id` #\\", "ñ🎮"];
  values.push("x'\nexport OTHER='y", "\nOTHER=y\n");
  const variables = Object.fromEntries(values.map((value, index) => [`VALUE_${index}`, value]));
  const { run, output } = await initHarness();
  const result = await run([exporting(variables)]);
  expect((await readInitOutput(output)).env).toEqual({ ...result.env, ...variables });
});

test("a 64-bit counter keeps every digit", async () => {
  const [count, capacity] = ["9007199254740993", "9223372036854775807"];
  const { run, output } = await initHarness({ gameServer: { counters: { gold: { count: 0, capacity } } } });
  await run([counters({ counters: { gold: count } })]);
  const { gameServer, steps } = await readInitOutput(output);
  expect(gameServer.counters.gold).toEqual({ count, capacity });
  expect(steps.counters.counters.gold).toEqual({ count, capacity });
});

test("says that the files are a rehearsal's", async () => {
  const { run, output } = await initHarness();
  await run([{ name: "seat", run: () => ({}), rehearse: () => ({}) }], { rehearse: true });
  expect(await readInitOutput(output)).toMatchObject({ rehearsal: true, stoodInSteps: ["seat"] });
});

test("reads release 0.1's files whole", async () => {
  const { env, ...state } = await readInitOutput(RELEASED_OUTPUT);
  expect(state).toEqual(JSON.parse(readFileSync(join(RELEASED_OUTPUT, "agones.json"), "utf8")));
  expect(env).toMatchObject({ GAMESERVER_PORT: "7284", MOTD: "it's\r\nlate" });
  expect(Object.keys(env)).toHaveLength(10);
});

test("reads what another container appended in the same format", async () => {
  const folder = outputWith("agones.env", (text) => `${text}\n# added later\nexport MODE='duel'\n`);
  expect((await readInitOutput(folder)).env.MODE).toBe("duel");
});

describe("refuses", () => {
  async function expectRefusal(folder, message) {
    const error = await readInitOutput(folder).catch((reason) => reason);
    expect(error).toBeInstanceOf(InitError);
    expect(error).toMatchObject({ code: "CONFIG", message: expect.stringMatching(message) });
    return error;
  }

  test.each([
    ["a missing folder", () => join(temporaryFolder(), "out"), /output folder \S+out \(ENOENT\); .* mounts/],
    ["a file for the folder", () => join(RELEASED_OUTPUT, "agones.json"), /ENOTDIR/],
    [
      "an empty folder",
      () => temporaryFolder(),
      /has no agones.json; check that agones-init run has finished/,
    ],
    ["an empty path", () => "", /takes the path of the output folder/],
    ["options for the path", () => ({ output: RELEASED_OUTPUT }), /takes the path of the output folder/],
  ])("%s", (_, folder, message) => expectRefusal(folder(), message));

  test("a folder without agones.env", async () => {
    const folder = outputWith("agones.env", (text) => text);
    rmSync(join(folder, "agones.env"));
    await expectRefusal(folder, /agones.env: there is no such file/);
  });

  test.each([
    ["agones.json", "cut short", (text) => text.slice(0, 100), /agones.json is not JSON/],
    ["agones.json", "in a later format", withKeys({ version: 2 }), /is not in format 1/],
    ["agones.json", "with no GameServer", withKeys({ gameServer: null }), /does not describe a GameServer/],
    ["agones.json", "with a list of ports", withKeys({ ports: [7284] }), /agones.json is damaged/],
    ["agones.json", "with a null result", withKeys({ steps: { gslt: null } }), /agones.json is damaged/],
    ["agones.json", "with another run's secrets", withKeys({ secretNames: ["SEAT"] }), /SEAT is missing/],
    ["agones.env", "that is empty", () => "", /agones.env is damaged: its first line/],
    ["agones.env", "in a later format", (text) => text.replace("format 1", "format 2"), /first line/],
    ["agones.env", "with only its header", (text) => text.split("\n")[0], /GAMESERVER_NAME is missing/],
    ["agones.env", "cut inside a value", (text) => text.slice(0, -4), /line 22 is not of the form/],
    ["agones.env", "that is not text", () => Buffer.from([0xc3, 0x28]), /not valid UTF-8/],
  ])("an %s %s", (file, _, edit, message) => expectRefusal(outputWith(file, edit), message));

  test("a line that it cannot read, without quoting it", async () => {
    const folder = outputWith("agones.env", (text) => `${text}PASSWORD=hunter2\n`);
    const { message } = await expectRefusal(folder, /line 24 is not of the form NAME='value'/);
    expect(message).not.toContain("hunter2");
  });
});

// The copy has no node_modules above it, so loading the SDK or any other dependency would fail.
test.each([
  ["output.js", "import"],
  ["output.cjs", "require"],
])("the built %s needs no dependency and little code", async (entry, load) => {
  const cwd = temporaryFolder({ "package.json": '{ "type": "module" }' });
  const coverage = temporaryFolder();
  const filter = (path) => !path.endsWith("/dist/bin");
  cpSync(join(repository, "packages/init-helpers/dist"), cwd, { recursive: true, filter });
  const program = `Promise.resolve(${load}("./${entry}"))
    .then(({ readInitOutput }) => readInitOutput(process.argv[1]))
    .then(({ ports }) => console.log(JSON.stringify(ports)))`;
  const options = { cwd, env: { NODE_V8_COVERAGE: coverage } };
  const run = await start(process.execPath, ["-e", program, RELEASED_OUTPUT], options).ended;
  expect(run).toMatchObject({ code: 0, stdout: '{"game":7284}\n' });

  // V8's coverage report lists every file that was loaded, by import or by require.
  const { result } = JSON.parse(readFileSync(join(coverage, readdirSync(coverage)[0]), "utf8"));
  const files = result.flatMap(({ url }) => (url.startsWith("file:") && !url.includes("eval") ? url : []));
  expect(files).toContain(`file://${cwd}/${entry}`);
  expect(files.filter((url) => !url.startsWith(`file://${cwd}/`))).toEqual([]);
  expect(files.reduce((bytes, url) => bytes + statSync(new URL(url).pathname).size, 0)).toBeLessThan(100_000);
});
