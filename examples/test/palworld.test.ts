import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { startHttpServer } from "../../test/doubles/http-server.ts";
import { closedAfterTest } from "../../test/support/clean-up.ts";
import { until } from "../../test/support/until.ts";
import { startPod } from "./pod.ts";

jest.setTimeout(60_000);

/**
 * thijsvanloef/palworld-server-docker v2.7.2. It writes PalWorldSettings.ini from its variables, and runs the game in
 * the background. On SIGTERM it saves through the REST API, as `admin`, and waits for the game.
 */
const IMAGE = {
  workdir: "/home/steam/server",
  scripts: {
    "/home/steam/server/init.sh": `
      printf 'ServerName="%s",AdminPassword="%s",ServerPlayerMaxNum=%s,RESTAPIEnabled=%s' \\
        "$SERVER_NAME" "$ADMIN_PASSWORD" "\${PLAYERS:-32}" "$REST_API_ENABLED" >"$ROOT/PalWorldSettings.ini"
      trap 'touch "$ROOT/saved"; exit' TERM
      echo "the game is up"
      for _ in {1..600}; do sleep 0.1; done`,
  },
};

/** Starts the containers in the kubelet's order, and waits for Ready. */
async function boot() {
  const game = { players: 0, settings: "" };
  // The REST API's metrics, behind the login that the image's own scripts use.
  const api = await startHttpServer(({ path, headers }) => {
    const [, password, capacity] = /AdminPassword="(.+?)",ServerPlayerMaxNum=(\d+)/.exec(game.settings) ?? [];
    if (!password || headers.authorization !== `Basic ${btoa(`admin:${password}`)}`) return { status: 401 };
    if (path !== "/v1/api/metrics") return { status: 404 };
    return { json: { serverfps: 60, currentplayernum: game.players, maxplayernum: Number(capacity) } };
  });
  closedAfterTest(api);
  const pod = await startPod("palworld", {
    urls: [],
    hostPort: 7206,
    containerPort: 8211,
    editConfig: (text) =>
      text
        .replace("8212", api.port)
        .replace("interval: 5s", "interval: 100ms")
        .replace("after: 10m", "after: 500ms"),
  });
  expect(await pod.startInitContainer("agones-init").ended).toMatchObject({ code: 0 });
  pod.startInitContainer("agones-init-monitor");
  const container = pod.startGame(IMAGE);
  await until(() => container.stdout.includes("the game is up"));
  game.settings = readFileSync(join(container.root, "PalWorldSettings.ini"), "utf8");
  await until(() => pod.sidecar.gameServer.state === "Ready", 30_000);
  return { sidecar: pod.sidecar, game, container };
}

test("the image gets its settings and SIGTERM", async () => {
  const { game, container } = await boot();
  expect(game.settings).toMatch(
    /^ServerName="palworld-local",AdminPassword="\w{24}",ServerPlayerMaxNum=16,RESTAPIEnabled=true$/,
  );
  container.child.kill("SIGTERM");
  await container.ended;
  expect(existsSync(join(container.root, "saved"))).toBe(true);
});

test("the monitor counts the players, and ends the server once they have left", async () => {
  const { sidecar, game } = await boot();
  game.players = 3;
  sidecar.allocate();
  await until(() => sidecar.gameServer.counters.players.count === 3);
  expect(sidecar.gameServer).toMatchObject({ state: "Allocated", counters: { players: { capacity: 16 } } });
  game.players = 0;
  await until(() => sidecar.gameServer.state === "Shutdown", 30_000);
});
