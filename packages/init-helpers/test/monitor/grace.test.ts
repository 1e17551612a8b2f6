import { until } from "../../../../test/support/until.ts";
import { lateGame, logged, monitorHarness, RECORD, recordFrom, stop } from "./harness.ts";

describe("the start-up grace period", () => {
  test("ends in Shutdown, with the reason, and the monitor stays", async () => {
    const h = await monitorHarness({ game: lateGame(), monitor: { startupGrace: "200ms" } });
    const run = h.monitor();
    await h.reaches("Shutdown");
    await logged(run, /calling Shutdown: .* grace period of 200ms \(nothing listens on/);
    expect((await stop(run, "SIGTERM")).code).toBe(143);
  });

  test("starts with the first monitor, however long init took, and is kept for the next", async () => {
    const gameServer = { creationTimestamp: Math.floor(Date.now() / 1000) - 3600 };
    const h = await monitorHarness({ game: lateGame(), gameServer });
    const before = Date.now();
    const first = h.monitor();
    const stored = await until(() => h.sidecar.gameServer.annotations[RECORD]);
    expect(Date.parse(JSON.parse(stored).startedAt)).toBeGreaterThanOrEqual(before);
    await stop(first);
    h.monitor();
    await h.pings(5);
    expect([h.sidecar.gameServer.annotations[RECORD], h.count("Shutdown")]).toEqual([stored, 0]);
  });

  test("is not renewed by a restart", async () => {
    const h = await monitorHarness({
      game: lateGame(),
      gameServer: { annotations: recordFrom(601_000) },
    });
    h.monitor();
    await h.reaches("Shutdown");
    expect(h.count("Health")).toBe(0);
  });

  test("does not end a game that came up while the monitor was away", async () => {
    const h = await monitorHarness({ gameServer: { annotations: recordFrom(601_000) } });
    h.monitor();
    await h.reaches("Ready");
  });

  test("does not apply after Ready", async () => {
    const h = await monitorHarness({ gameServer: { state: "Ready" }, monitor: { startupGrace: "1s" } });
    h.game.behaviour = "nonsense";
    const run = h.monitor();
    await logged(run, /no health pings are sent/);
    // The record is stored at the moment when state calls become allowed.
    await until(() => h.sidecar.gameServer.annotations[RECORD]);
    await h.probes(10);
    expect(run.messages.match(/is Ready and the game is not up/g)).toHaveLength(1);
    expect([h.count("Health"), h.count("Shutdown")]).toEqual([0, 0]);
  });
});
