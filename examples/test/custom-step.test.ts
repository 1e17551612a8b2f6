import { join } from "node:path";
import { initHarness } from "../../packages/init-helpers/test/harness.ts";
import { start } from "../../test/support/commands.ts";
import { repository } from "../../test/support/folders.ts";

const runExample = ({ output, env }) =>
  start(process.execPath, [join(repository, "examples/custom-step/init.mjs"), output], { env }).ended;

test("a custom step's result reaches a built-in step and the game", async () => {
  const harness = await initHarness();
  expect((await runExample(harness)).code).toBe(0);
  expect(harness.read("agones.env")).toContain("export MOTD='Welcome to local'");
  expect(harness.sidecar.gameServer.annotations["agones.dev/sdk-motd"]).toBe("Welcome to local");
});

test("a failure becomes the exit code", async () => {
  const harness = await initHarness({ gameServer: { ports: [] } });
  expect(await runExample(harness)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no port "game"'),
  });
});
