import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { WebSocket } from "ws";
import { afterTest } from "../../../test/support/clean-up.ts";
import { until } from "../../../test/support/until.ts";
import { connectTo, describeEachSidecar, localSidecar, pair } from "./support/sidecars.ts";

describeEachSidecar("the HTTP gateway", (launch) => {
  async function openWebSocket(path) {
    const sidecar = await launch();
    const sdk = await connectTo(sidecar, "http");
    const webSocket = new WebSocket(`ws://127.0.0.1:${sidecar.env.AGONES_SDK_HTTP_PORT}${path}`);
    afterTest(() => webSocket.terminate());
    const messages = [];
    webSocket.on("message", (data, isBinary) => messages.push(isBinary ? data : JSON.parse(data)));
    await once(webSocket, "open");
    await until(() => messages.length > 0);
    return { sdk, messages };
  }

  test("serves the watch over a WebSocket, with one text message for each update", async () => {
    const { sdk, messages } = await openWebSocket("/watch/gameserver");
    await sdk.allocate();
    await until(() => messages.length > 1);
    expect(messages.map(({ result }) => result.status.state)).toEqual(["Scheduled", "Allocated"]);
  });

  test("sends an error as a WebSocket message", async () => {
    expect((await openWebSocket("/nothing")).messages).toMatchObject([{ code: 5, message: "Not Found" }]);
  });

  test("answers a request that offers an upgrade to HTTP/2 as any other", async () => {
    const sidecar = await launch();
    const sdk = await connectTo(sidecar, "http");
    const url = `http://127.0.0.1:${sidecar.env.AGONES_SDK_HTTP_PORT}/metadata/label`;
    const options = { method: "PUT", agent: false, headers: { connection: "Upgrade", upgrade: "h2c" } };
    const [response] = await once(request(url, options).end('{"key":"a","value":"b"}'), "response");
    expect([response.statusCode, await text(response)]).toEqual([200, "{}"]);
    await sdk.waitFor(({ labels }) => labels["agones.dev/sdk-a"] === "b");
  });
});

describe("as in a cluster", () => {
  const held = { writeDelayMs: Infinity };

  test("UpdateList drops the list's pending edits", async () => {
    const sidecar = await localSidecar(held);
    const url = `http://127.0.0.1:${sidecar.httpPort}/v1beta1/lists/players`;
    await fetch(`${url}:addValue`, { method: "POST", body: '{"value":"ada"}' });
    await fetch(url, { method: "PATCH", body: '{"capacity":5}' });
    sidecar.flush();
    expect(sidecar.gameServer.lists.players).toEqual({ capacity: 5, values: [] });
  });

  test("pending edits apply to what an allocation has set meanwhile", async () => {
    const { sidecar, sdk } = await pair("http", held);
    await sdk.beta.incrementCounter("players");
    await sdk.beta.appendListValue("players", "ada");
    sidecar.update({
      counters: { players: { count: 4, capacity: 100 } },
      lists: { players: { capacity: 100, values: ["bob"] } },
    });
    sidecar.flush();
    const { counters, lists } = sidecar.gameServer;
    expect([counters.players.count, lists.players.values]).toEqual([5, ["bob", "ada"]]);
  });

  test("a write that changes nothing makes no new version", async () => {
    const { sidecar, sdk } = await pair("http", {
      ...held,
      gameServer: { labels: { "agones.dev/sdk-a": "b" } },
    });
    await sdk.setLabel("a", "b");
    sidecar.flush();
    expect(sidecar.gameServer.resourceVersion).toBe("1");
  });

  test("a reservation ends although the sidecar restarts", async () => {
    const { sidecar, sdk } = await pair("http");
    await sdk.reserve(1, { confirm: true });
    await sidecar.restart();
    expect(await sdk.waitFor(({ state }) => state === "Ready", { timeoutMs: 10_000 })).toBeDefined();
  });
});
