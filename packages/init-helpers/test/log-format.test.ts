import { agonesInit } from "../../../test/support/commands.ts";
import { temporaryFolder } from "../../../test/support/folders.ts";

const RUN = ["run", "--config", "nope.yaml"];
const [TEXT, JSON_LINE] = [/^error [^{]/, /^\{"time":/];

test.each([
  [RUN, {}, JSON_LINE],
  [RUN, { CI: "true" }, JSON_LINE],
  [RUN, { AGONES_INIT_LOG_FORMAT: "text" }, TEXT],
  [["check", "nope.yaml"], {}, JSON_LINE],
  [["check", "nope.yaml"], { CI: "true" }, TEXT],
  [["check", "nope.yaml"], { CI: "true", AGONES_INIT_LOG_FORMAT: "json" }, JSON_LINE],
  [["patch", "--no-such-flag"], { CI: "1" }, TEXT],
  [["dev", "--gameserver", "nope.yaml"], { CI: "1" }, TEXT],
  [[...RUN, "--dry-run"], { CI: "true" }, TEXT],
  [["inject"], {}, TEXT],
  [RUN, { AGONES_INIT_LOG_FORMAT: "xml" }, /must be text or json/],
])("%j with %j logs its error as %s", async (args, variables, format) => {
  const env = { AGONES_INIT_LOG_FORMAT: undefined, ...variables };
  const { code, stderr } = await agonesInit(args, { cwd: temporaryFolder(), env });
  expect([code, stderr]).toEqual([2, expect.stringMatching(format)]);
});

test("variables that turn on the YAML parser's debugging print nothing", async () => {
  const cwd = temporaryFolder({ "init.yaml": "steps: [{ uses: ports }]" });
  const plan = async (env) =>
    (await agonesInit(["run", "--dry-run", "--config", "init.yaml"], { cwd, env })).stdout;
  expect(await plan({ LOG_STREAM: "stdout", LOG_TOKENS: "1" })).toBe(await plan());
});
