import { request } from "undici";
import { until } from "../../../test/support/until.ts";
import { startLocalSidecar } from "../src/testing.ts";
import { connectTo, failure, localSidecar, pair } from "./support/sidecars.ts";

/** Sends what the client would refuse. */
async function put({ httpPort }, kind, key, value) {
  const options = { method: "PUT", body: JSON.stringify({ key, value }), reset: true };
  const { statusCode, body } = await request(`http://127.0.0.1:${httpPort}/metadata/${kind}`, options);
  await body.dump();
  return statusCode;
}

test("has a built-in GameServer", async () => {
  const sidecar = await localSidecar();
  expect(sidecar.gameServer).toMatchObject({
    name: "local",
    namespace: "default",
    uid: expect.stringMatching(/^[\da-f-]{36}$/),
    state: "Scheduled",
    ports: [{ name: "game", port: 7777 }],
    counters: { players: { count: 0 } },
    lists: { players: { values: [] } },
  });
});

test("logs calls", async () => {
  const { sidecar, sdk } = await pair("grpc");
  await sdk.health();
  await sdk.setLabel("map", "dust2");
  expect(sidecar.calls.slice(-2)).toEqual([
    { method: "Health", request: {}, transport: "grpc" },
    { method: "SetLabel", request: { key: "map", value: "dust2" }, transport: "grpc" },
  ]);
});

test("keeps the call log bounded", async () => {
  const { sidecar, sdk } = await pair("http");
  sidecar.calls.push(...Array(10_000).fill({ method: "Ready" }));
  await sdk.health();
  expect(sidecar.calls.length).toBeLessThan(10_000);
  expect(sidecar.calls.at(-1).method).toBe("Health");
});

test("gives its address late, counting from its start", async () => {
  const sidecar = await localSidecar({ startDelayMs: Infinity, addressDelayMs: 20 });
  const connecting = connectTo(sidecar);
  expect(sidecar.gameServer).toMatchObject({ state: "Starting", address: "", addresses: [], ports: [] });
  await sidecar.start();
  const gameServer = await (await connecting).waitFor(({ ports }) => ports.length > 0);
  expect(gameServer).toMatchObject({ state: "Scheduled", address: "127.0.0.1" });
});

test("a server that has shut down stays so", async () => {
  const { sidecar, sdk } = await pair("http", { writeDelayMs: Infinity, gameServer: { state: "Shutdown" } });
  await sdk.ready();
  sidecar.flush();
  expect(sidecar.gameServer.state).toBe("Shutdown");
});

test.each([[["HTTP"]], ["http"]])("refuses the protocols %j", async (protocols) => {
  expect((await failure(localSidecar({ protocols }))).code).toBe("INVALID_ARGUMENT");
});

test("a crash loses pending writes and keeps stored ones", async () => {
  const { sidecar, sdk } = await pair("http", { writeDelayMs: Infinity });
  await sdk.beta.incrementCounter("players");
  sidecar.flush();
  await Promise.all([sdk.beta.incrementCounter("players"), sdk.setLabel("a", "b"), sdk.ready()]);
  expect(await sdk.beta.getCounterCount("players")).toBe(2);
  await sidecar.restart();
  sidecar.flush();
  expect(await sdk.beta.getCounterCount("players")).toBe(1);
  expect([sidecar.gameServer.labels, sidecar.gameServer.state]).toEqual([{}, "Scheduled"]);
});

test.each(
  [
    ["label", "example.com/key", "v"],
    ["label", "k".repeat(60), "v"],
    ["annotation", "big", "x".repeat(256 * 1024)],
  ].map(([kind, key, value]) => ({ kind, key, value })),
)("the $kind $key is acknowledged and blocks later ones until a restart", async ({ kind, key, value }) => {
  const sidecar = await localSidecar({ writeDelayMs: Infinity });
  expect([await put(sidecar, kind, key, value), await put(sidecar, kind, "good", "v")]).toEqual([200, 200]);
  sidecar.flush();
  expect(sidecar.gameServer[`${kind}s`]).toEqual({});
  await sidecar.restart();
  await put(sidecar, kind, "good", "v");
  sidecar.flush();
  expect(sidecar.gameServer[`${kind}s`]).toEqual({ "agones.dev/sdk-good": "v" });
});

test("each allocation merges its metadata and has a new stamp", async () => {
  const sidecar = await localSidecar({ gameServer: { labels: { mode: "duel" } } });
  const stamps = [1, 2].map((match) => {
    sidecar.allocate({ labels: { match: String(match) } });
    return sidecar.gameServer.annotations["agones.dev/last-allocated"];
  });
  expect(new Set(stamps).size).toBe(2);
  expect(sidecar.gameServer).toMatchObject({ state: "Allocated", labels: { mode: "duel", match: "2" } });
});

test("drops a state call on an Unhealthy server", async () => {
  const { sidecar, sdk } = await pair("http", { gameServer: { state: "Unhealthy" } });
  await sdk.ready();
  await sdk.setLabel("after", "ready");
  await until(() => "agones.dev/sdk-after" in sidecar.gameServer.labels);
  expect(sidecar.gameServer.state).toBe("Unhealthy");
});

test.each([
  [
    "a port that is in use",
    ({ httpPort }) => startLocalSidecar({ httpPort }),
    /cannot listen on 127\.0\.0\.1:\d+/,
  ],
  [
    "an unknown call",
    async (sidecar) => sidecar.fail("setLabel"),
    /"setLabel" is not a valid call name.*SetLabel/,
  ],
  [
    "a field of the wrong type",
    async (sidecar) => sidecar.update({ labels: { round: 1 } }),
    /labels is not a valid string/,
  ],
  ["a start after close", (sidecar) => sidecar.close().then(sidecar.start), /closed/],
])("explains %s", async (_, misuse, message) => {
  expect((await failure(misuse(await localSidecar()))).message).toMatch(message);
});
