import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../../../../test/support/until.ts";
import {
  lateGame,
  logged,
  monitorHarness,
  PAST_SETTLING_MS,
  RECORD,
  recordFrom,
  sideBySide,
  stop,
} from "./harness.ts";

test("Ready and pings follow the game", () =>
  sideBySide({
    "a late game is kept healthy, becomes Ready once, and loses its pings while it hangs": async () => {
      const h = await monitorHarness({ game: lateGame(), probe: { timeout: "300ms", failureThreshold: 2 } });
      const run = h.monitor();
      await until(() => h.count("Health") >= 2);
      expect(h.count("Ready")).toBe(0);
      expect(run.messages).toContain(`nothing listens on 127.0.0.1:${h.game.port}, [::1]:${h.game.port}`);

      await h.game.start();
      await h.reaches("Ready");
      h.game.behaviour = "hang";
      await logged(run, /the game is down, so health pings stop: no answer from/);
      await h.probes(1);
      const pings = h.count("Health");
      await h.probes(3);
      expect(h.count("Health")).toBe(pings);

      h.game.behaviour = "answer";
      await until(() => h.count("Health") > pings);
      expect([h.count("Ready"), h.count("Shutdown")]).toEqual([1, 0]);
    },
    "a Ready that the sidecar holds is not repeated, and one that it lost is": async () => {
      const h = await monitorHarness({ writeDelayMs: Infinity });
      h.monitor();
      await until(() => h.count("SetAnnotation"));
      h.sidecar.flush();
      await until(() => h.count("Ready"));
      await h.probes(20);
      expect(h.count("Ready")).toBe(1);

      await h.sidecar.restart();
      await until(() => h.count("Ready") === 2);
      h.sidecar.flush();
      await h.reaches("Ready");
      const pings = h.count("Health");
      await until(() => h.count("Health") > pings);
    },
    "a stale event causes neither Ready nor pings for a dead game": async () => {
      const h = await monitorHarness({ game: lateGame() });
      const run = h.monitor();
      await until(() => h.sidecar.gameServer.annotations[RECORD]);
      const { resourceVersion } = h.sidecar.gameServer;
      h.sidecar.update({ state: "Reserved" });
      h.sidecar.update({ state: "Scheduled", resourceVersion });
      await logged(run, /and the game is not up, so no health pings are sent: nothing listens/);
      await sleep(100);
      const pings = h.count("Health");
      await sleep(700);
      expect(h.count("Health")).toBe(pings);
      await h.game.start();
      await h.probes(10);
      expect(h.count("Ready")).toBe(0);
    },
  }));

async function pingsWhile(state) {
  const h = await monitorHarness({ gameServer: { state }, probe: { successThreshold: 1000 } });
  h.monitor();
  await until(() => h.count("Health") >= 5);
  expect([h.count("Ready"), h.sidecar.gameServer.state]).toEqual([0, state]);
}

test("Ready waits for successThreshold, and for a state that allows it", async () => {
  const h = await monitorHarness({ gameServer: { state: "Creating" }, probe: { successThreshold: 5 } });
  await logged(h.monitor(), /the game is up/);
  expect(h.game.requests).toBeGreaterThanOrEqual(5);
  await h.probes(10);
  expect(h.count("Ready")).toBe(0);
  h.sidecar.update({ state: "Starting" });
  await h.reaches("Ready");
});

test("a restarted monitor", () =>
  sideBySide({
    "pings for an Allocated server": () => pingsWhile("Allocated"),
    "pings for a Reserved server": () => pingsWhile("Reserved"),
    "waits for the Ready that its predecessor may have sent": async () => {
      const h = await monitorHarness({ gameServer: { annotations: recordFrom(1000) } });
      await logged(h.monitor(), /the game is up/);
      h.sidecar.allocate();
      await sleep(PAST_SETTLING_MS);
      expect([h.count("Ready"), h.sidecar.gameServer.state]).toEqual([0, "Allocated"]);
    },
    "works over gRPC, and replaces a record that it cannot read": async () => {
      const h = await monitorHarness({ gameServer: { annotations: { [RECORD]: "{" } } });
      const run = h.monitor({ env: { AGONES_SDK_TRANSPORT: "grpc" } });
      await h.reaches("Ready");
      await until(() => h.sidecar.gameServer.annotations[RECORD].startsWith('{"version":1,'));
      expect(run.messages).toContain("is not in format 1");
      expect(new Set(h.sidecar.calls.map(({ transport }) => transport))).toEqual(new Set(["grpc"]));
    },
  }));

test.each([
  ["SIGINT", 130],
  ["SIGHUP", 129],
  ["SIGTERM", 143],
])("%s gives exit code %d, also while the sidecar is awaited", async (signal, code) => {
  const h = await monitorHarness({ startDelayMs: Infinity });
  const run = h.monitor();
  await logged(run, /waiting for the Agones sidecar/);
  expect((await stop(run, signal)).code).toBe(code);
  expect(h.game.requests).toBe(0);
});

test("with health checks disabled it warns, sends no ping, and still calls Ready", async () => {
  const health = { disabled: true, periodSeconds: 0, failureThreshold: 0, initialDelaySeconds: 0 };
  const h = await monitorHarness({ gameServer: { health } });
  await logged(h.monitor(), /health checks are disabled/);
  await h.reaches("Ready");
  expect(h.count("Health")).toBe(0);
});
