import { initHarness } from "../../packages/init-helpers/test/harness.ts";
import { start } from "../../test/support/commands.ts";
import { until } from "../../test/support/until.ts";
import { buildWithoutEngine } from "./dockerfile.ts";

test("the entrypoint waits for a late sidecar, pings, and runs the game", async () => {
  const { command, env, root } = await buildWithoutEngine("health-wait");
  const { sidecar } = await initHarness();
  await sidecar.stop();
  const container = start(command[0], command.slice(1), { cwd: root, env: { ...env, ...sidecar.env } });
  await until(() => container.messages.includes("waiting for"));
  await sidecar.start();
  await until(
    () => sidecar.gameServer.state === "Ready" && sidecar.calls.some(({ method }) => method === "Health"),
  );
  sidecar.allocate();
  expect(await container.ended).toMatchObject({ code: 0, stdout: "playing a match on 127.0.0.1:7777\n" });
  expect(sidecar.gameServer.state).toBe("Shutdown");
}, 120_000);
