import { readFileSync, renameSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startRconGame } from "../../test/doubles/games/index.ts";
import { startHttpServer } from "../../test/doubles/http-server.ts";
import { closedAfterTest } from "../../test/support/clean-up.ts";
import { until } from "../../test/support/until.ts";
import { startPod } from "./pod.ts";

jest.setTimeout(90_000);

const TOKEN = "the-backends-token";
const SIGNATURE = "a-presigned-signature";

/**
 * factoriotools/factorio 2.0.77, as a user other than root. Its entrypoint traces its commands, takes the password
 * from config/rconpw, creates the named save unless it exists, and hands over with `exec`. The game saves on SIGTERM.
 */
const IMAGE = {
  workdir: "/",
  scripts: {
    "/docker-entrypoint.sh": `
      set -ex
      cd "$ROOT/factorio"
      mkdir -p saves config
      [ -f config/rconpw ] || echo generated >config/rconpw
      if [ "$GENERATE_NEW_SAVE" = true ] && [ ! -f "saves/$SAVE_NAME.zip" ]; then
        printf "a new world" >"saves/$SAVE_NAME.zip"
      fi
      exec "$ROOT/game" "$(cat config/rconpw)"`,
    "/game": `
      trap 'sleep 0.2; printf "saved on SIGTERM" >saves/world.zip; exit' TERM
      printf %s "$1" >"$ROOT/password"
      echo "loaded $(cat saves/world.zip)"
      for _ in {1..900}; do sleep 0.1; done`,
  },
};

/** An object store with one world, and the backend that the examples' README describes. */
async function startServices(world) {
  const state = { world, isDown: false, isLeased: false };
  const store = await startHttpServer(({ method, query, body }) => {
    if (state.isDown) return { status: 503 };
    if (query.get("signature") !== `${SIGNATURE}-${method}`) return { status: 403 };
    if (method === "PUT") state.world = body;
    return state.world === undefined ? { status: 404 } : { body: method === "GET" ? state.world : "" };
  });
  const presign = (method) => `${store.url}/nauvis.zip?signature=${SIGNATURE}-${method}`;
  const backend = await startHttpServer(({ method, headers }) => {
    if (headers.authorization !== `Bearer ${TOKEN}`) return { status: 401 };
    if (method === "GET") return state.isLeased ? { json: { url: presign("PUT") } } : { status: 404 };
    state.isLeased = method === "PUT";
    return state.isLeased ? { json: { id: "nauvis", downloadUrl: presign("GET") } } : { status: 204 };
  });
  return Object.assign(state, { store: closedAfterTest(store), backend: closedAfterTest(backend) });
}

async function startFactorio(world) {
  const services = await startServices(world);
  const game = closedAfterTest(await startRconGame({ dialect: "factorio", startDelayMs: Infinity }));
  const pod = await startPod("factorio", {
    urls: [],
    secrets: { BACKEND_TOKEN: TOKEN },
    outputVolume: "data",
    hostPort: 7206,
    containerPort: 34197,
    editConfig: (text) =>
      text
        .replaceAll("https://backend.example", services.backend.url)
        .replaceAll("27015", game.port)
        .replace("interval: 10s", "interval: 100ms")
        .replace("after: 10m", "after: 500ms")
        .replace(/^( +)timeout: 3m$/gm, "$&\n$1retries: 0"),
  });
  return { pod, game, services };
}

/** Starts the containers in the kubelet's order, and waits for Ready. */
async function boot(world) {
  const { pod, game, services } = await startFactorio(world);
  const init = await pod.startInitContainer("agones-init").ended;
  expect(init).toMatchObject({ code: 0 });
  const monitor = pod.startInitContainer("agones-init-monitor");
  const container = pod.startGame(IMAGE);
  await until(() => container.stdout.includes("loaded"));
  const path = (name) => join(container.root, "factorio", name);
  game.password = readFileSync(join(container.root, "password"), "utf8");
  // Factorio answers at once, writes NAME.tmp.zip, and renames that when it is whole.
  game.answer = (command) => {
    const [, name] = /^\/server-save (\w+)$/.exec(command) ?? [];
    if (!name) return `Online players (${game.players}):\n`;
    writeFileSync(path(`saves/${name}.tmp.zip`), "saved over RCON");
    return "Saving the map";
  };
  await game.start();
  await until(() => pod.sidecar.gameServer.state === "Ready", 30_000);

  return {
    ...{ pod, game, services, init, monitor, container, path },
    async play() {
      game.players = 3;
      pod.sidecar.allocate();
      await until(() => monitor.messages.includes("allocated at"));
      const probes = game.requests;
      await until(() => game.requests > probes + 1 && pod.sidecar.gameServer.counters.players.count === 3);
    },
    /** Lets the game finish its `count`th save, some probes after it has answered the command. */
    async finishSave(count) {
      await until(() => game.commands.filter((text) => text.includes("save")).length === count, 30_000);
      const probes = game.requests;
      await until(() => game.requests > probes + 3);
      renameSync(path("saves/upload.tmp.zip"), path("saves/upload.zip"));
    },
    async stop(signal) {
      container.child.kill(signal);
      await Promise.all([container.ended, game.die()]);
      monitor.child.kill("SIGTERM");
      expect((await monitor.ended).code).toBe(143);
    },
  };
}

test("the game gets the stored world and its settings, and no log shows a secret", async () => {
  const { pod, game, init, monitor, container, path } = await boot("the stored world");
  expect(container.stdout).toBe("loaded the stored world\n");
  expect(JSON.parse(readFileSync(path("config/server-settings.json"), "utf8"))).toMatchObject({
    name: "factorio-local",
    max_players: 16,
  });
  expect(pod.sidecar.gameServer.labels["agones.dev/sdk-world"]).toBe("nauvis");
  expect(game.password).toMatch(/^\w{24}$/);
  const visible = [init.stderr, monitor.stderr, container.stderr, readFileSync(path("agones.json"))];
  expect(visible.join()).not.toMatch(new RegExp(`${game.password}|${TOKEN}|${SIGNATURE}`));
});

test("an outage of the store fails init, and gives the lease back", async () => {
  const { pod, services } = await startFactorio("the stored world");
  services.isDown = true;
  const { code, messages } = await pod.startInitContainer("agones-init").ended;
  expect([code, messages, services.isLeased]).toEqual([1, expect.stringContaining("503"), false]);
});

test("an empty server saves a new world over RCON, uploads it, and then shuts down", async () => {
  const { pod, game, services, container, play, finishSave } = await boot(undefined);
  expect(container.stdout).toBe("loaded a new world\n");
  await play();
  game.players = 0;
  await finishSave(1);
  await until(() => pod.sidecar.gameServer.state === "Shutdown", 30_000);
  expect(services.world).toBe("saved over RCON");
});

test("while the upload fails, an empty server stays up and saves again", async () => {
  const { pod, game, services, monitor, play, finishSave } = await boot("the stored world");
  await play();
  services.isDown = true;
  game.players = 0;
  await finishSave(1);
  await until(() => monitor.messages.includes("beforeShutdown failed"), 30_000);
  services.isDown = false;
  await finishSave(2);
  await until(() => pod.sidecar.gameServer.state === "Shutdown", 30_000);
  expect(services.world).toBe("saved over RCON");
});

test("an evicted server uploads what the game saved on SIGTERM, and then gives the lease back", async () => {
  const { services, play, stop } = await boot("the stored world");
  await play();
  await stop("SIGTERM");
  expect(services).toMatchObject({ world: "saved on SIGTERM", isLeased: false });
});

test("after a crash, the last whole autosave is uploaded", async () => {
  const { services, path, play, stop } = await boot("the stored world");
  await play();
  for (const [minutes, name] of ["_autosave3", "_autosave1", "_autosave2.tmp", "empty"].entries()) {
    const time = new Date(Date.now() + (minutes + 1) * 60_000);
    writeFileSync(path(`saves/${name}.zip`), name === "empty" ? "" : name);
    utimesSync(path(`saves/${name}.zip`), time, time);
  }
  await stop("SIGKILL");
  expect(services.world).toBe("_autosave1");
});

test("an idle server that is scaled down uploads nothing", async () => {
  const { services, stop } = await boot("the stored world");
  await stop("SIGTERM");
  expect(services).toMatchObject({ world: "the stored world", isLeased: false });
});
