import { until } from "../../../../test/support/until.ts";
import { AgonesError } from "../../src/index.ts";
import { ARENA, failure, onEverySidecar } from "../support/sidecars.ts";

onEverySidecar((open, transport) => {
  test("reads the GameServer as plain data", async () => {
    const sdk = await open();
    const gameServer = await sdk.getGameServer();
    expect(sdk.transport).toBe(transport);
    expect(gameServer).toMatchObject({
      ...ARENA,
      namespace: "default",
      state: "Scheduled",
      address: "127.0.0.1",
      ports: [{ name: "game", port: 7777 }],
      deletionTimestamp: 0,
    });
    expect(JSON.parse(JSON.stringify(gameServer))).toEqual(gameServer);
  });

  test("goes through the lifecycle, confirmed", async () => {
    const sdk = await open();
    const confirm = { confirm: true };
    const states = [];
    for (const step of [sdk.ready, (options) => sdk.reserve(0, options), sdk.allocate, sdk.shutdown]) {
      expect(await step(confirm)).toBeUndefined();
      states.push((await sdk.getGameServer()).state);
    }
    expect(states).toEqual(["Ready", "Reserved", "Allocated", "Shutdown"]);
  });

  test("a reservation lapses to Ready", async () => {
    const sdk = await open();
    await sdk.reserve(1, { confirm: true });
    expect((await sdk.waitFor(({ state }) => state === "Ready")).state).toBe("Ready");
  });

  test("sets labels and annotations under the prefix", async () => {
    const sdk = await open();
    const motd = '\ufeffBienvenue à tous 🎮\n"quoted"\u0000';
    await sdk.setLabel("k".repeat(59), "", { confirm: true });
    await sdk.setAnnotation("motd", motd, { confirm: true });
    await sdk.setLabel("map", "dust2");
    const { labels, annotations } = await sdk.waitFor(
      (gameServer) => "agones.dev/sdk-map" in gameServer.labels,
    );
    expect(labels).toEqual({
      mode: "deathmatch",
      "agones.dev/sdk-map": "dust2",
      [`agones.dev/sdk-${"k".repeat(59)}`]: "",
    });
    expect(annotations).toEqual({ "agones.dev/sdk-motd": motd });
  });

  test("takes health pings", async () => {
    const sdk = await open();
    expect(await Promise.all([sdk.health(), sdk.health()])).toEqual([undefined, undefined]);
  });

  test("gives listeners and iterators the current GameServer, then updates", async () => {
    const sdk = await open();
    const heard = [];
    sdk.watchGameServer(({ state }) => heard.push(state));
    const iterated = [];
    for await (const { state } of sdk.watch()) {
      if (iterated.push(state) === 1) await sdk.allocate();
      if (state === "Allocated") break;
    }
    await until(() => heard.includes("Allocated"));
    expect([...new Set(heard)]).toEqual(["Scheduled", "Allocated"]);
    expect([...new Set(iterated)]).toEqual(["Scheduled", "Allocated"]);
  });

  test("waitFor sees a counter change made while a watch is open", async () => {
    const sdk = await open();
    await sdk.watch().next();
    await sdk.beta.incrementCounter("rooms");
    expect((await sdk.waitFor(({ counters }) => counters.rooms.count === 2)).counters.rooms.count).toBe(2);
  });

  test("close ends waits and refuses later calls", async () => {
    const sdk = await open();
    const waiting = failure(sdk.waitFor(() => false));
    await Promise.all([sdk.close(), sdk.close()]);
    for (const error of [await waiting, await failure(sdk.ready())]) {
      expect(error).toBeInstanceOf(AgonesError);
      expect(error).toMatchObject({ code: "CANCELLED", outcomeUnknown: false });
      expect(error.message).toContain("the client was closed");
    }
  });
});
