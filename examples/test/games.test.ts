import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { issue, verify } from "../../packages/init-helpers/src/player-tokens.ts";
import { startA2sGame, startMinecraftGame } from "../../test/doubles/games/index.ts";
import { startMcRouterDouble } from "../../test/doubles/mc-router.ts";
import { startModrinth } from "../../test/doubles/modrinth.ts";
import { annotatedTokens } from "../../test/doubles/quilkin.ts";
import { startSteamDouble } from "../../test/doubles/steam.ts";
import { startWorkshop } from "../../test/doubles/workshop.ts";
import { closedAfterTest } from "../../test/support/clean-up.ts";
import { temporaryFolder } from "../../test/support/folders.ts";
import { until } from "../../test/support/until.ts";
import { startPod } from "./pod.ts";

jest.setTimeout(60_000);

const variablesIn = (stdout) => Object.fromEntries(stdout.split("\n").map((line) => line.split(/=(.*)/)));

/** From the monitor's start, through Ready and a match, to the game's end and the clean-up. */
async function playThrough(pod, game) {
  const monitor = pod.startInitContainer("monitor");
  await until(() => pod.sidecar.calls.some(({ method }) => method === "Health"));
  expect(pod.sidecar.gameServer.state).toBe("Scheduled");
  await game.start();
  await until(() => pod.sidecar.gameServer.state === "Ready");
  pod.sidecar.allocate();
  game.players = 3;
  await until(() => pod.sidecar.gameServer.counters.players.count === 3);
  await game.die();
  monitor.child.kill("SIGTERM");
  expect((await monitor.ended).code).toBe(143);
}

test("Minecraft: mods, a route and a counter, then the monitor", async () => {
  const projects = {
    lithium: {},
    spark: { versions: [{ dependencies: [{ project: "fabric-api" }] }] },
    "fabric-api": {},
  };
  const modrinth = closedAfterTest(await startModrinth(projects));
  const router = closedAfterTest(await startMcRouterDouble());
  const game = closedAfterTest(await startMinecraftGame({ startDelayMs: Infinity, capacity: 20 }));
  const pod = await startPod("minecraft", {
    urls: [modrinth.apiUrl, router.url],
    hostPort: 7206,
    containerPort: game.port,
  });
  expect(await pod.startInitContainer("agones-init").ended).toMatchObject({ code: 0 });

  const { root, stdout } = await pod.runGame('. "$LOAD_ENV_FROM_FILE"; env');
  expect(variablesIn(stdout)).toMatchObject({
    VERSION: "1.21.1",
    MODE: "survival",
    MAX_PLAYERS: "20",
    MOTD: "Welcome to minecraft-local",
    RCON_PASSWORD: expect.stringMatching(/^\w{24}$/),
  });
  expect(readdirSync(join(root, "mods")).sort()).toEqual([
    ".agones-mods",
    "fabric-api-1.0.0.jar",
    "lithium-1.0.0.jar",
    "spark-1.0.0.jar",
  ]);
  const [host] = pod.sidecar.gameServer.annotations["agones.dev/sdk-connect"].split(":");
  expect([...router.routes]).toEqual([[host, "127.0.0.1:7206"]]);

  await playThrough(pod, game);
  expect([...router.routes]).toEqual([]);
});

test("CS2: a login token, a map, server.cfg, Quilkin and player tokens, then the monitor", async () => {
  const [apiKey, masterKey] = ["0123456789ABCDEF".repeat(2), "m".repeat(32)];
  const steam = closedAfterTest(await startSteamDouble({ apiKey }));
  const workshop = closedAfterTest(
    await startWorkshop({ 1234567890: { files: { "1234567890.vpk": "a map" } } }),
  );
  const game = closedAfterTest(await startA2sGame({ startDelayMs: Infinity }));
  const pod = await startPod("cs2", {
    urls: [steam.url, workshop.url],
    secrets: { steam: { "api-key": apiKey }, "player-tokens": { "master-key": masterKey } },
    hostPort: game.port,
    containerPort: game.port,
    PATH: `${dirname(workshop.installSteamcmd(temporaryFolder()))}:/usr/bin:/bin`,
  });
  expect(await pod.startInitContainer("agones-init").ended).toMatchObject({ code: 0 });

  const { root, stdout } = await pod.runGame(`
    mkdir game; cd game; cp "$ROOT/etc/server.cfg" .
    eval "$(sed "s# /agones-init# $ROOT/agones-init#" "$ROOT/etc/pre.sh")"
    env; cat "$ROOT"/agones-init/agones.*`);
  const env = variablesIn(stdout.split("# agones.env")[0]);
  expect(steam.accounts).toEqual([expect.objectContaining({ login_token: env.SRCDS_TOKEN })]);
  expect(env).toMatchObject({ CS2_PORT: String(game.port), CS2_RCONPW: expect.stringMatching(/^\w{24}$/) });
  expect(stdout).not.toMatch(new RegExp(`${apiKey}|${masterKey}`));
  const inGame = (path) => readFileSync(join(root, "game", path), "utf8");
  expect(inGame("server.cfg")).toContain(`hostname "cs2-local"\nrcon_password "${env.CS2_RCONPW}"\n`);
  expect(inGame("bin/linuxsteamrt64/steamapps/workshop/content/730/1234567890/1234567890.vpk")).toBe("a map");
  expect(annotatedTokens(pod.resource.metadata.annotations)).toHaveLength(1);

  const gameServerUid = pod.sidecar.gameServer.annotations["agones.dev/sdk-uid"];
  const token = await issue({ masterKey, gameServerUid, playerId: "player-7" });
  const player = await verify(token, { secret: env.PLAYER_TOKEN_SECRET, gameServerUid: env.GAMESERVER_UID });
  expect(player.playerId).toBe("player-7");

  await playThrough(pod, game);
  expect([steam.accounts, pod.resource.metadata.annotations]).toEqual([[], {}]);
});
