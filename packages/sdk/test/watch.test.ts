import { setTimeout as sleep } from "node:timers/promises";
import { afterTest } from "../../../test/support/clean-up.ts";
import { until } from "../../../test/support/until.ts";
import {
  connectionAttempts,
  connectTo,
  failure,
  PATHS,
  pair,
  requests,
  scriptedGateway,
} from "./support/sidecars.ts";

function listen(sdk, options) {
  const heard = { states: [], errors: [] };
  const hear = ({ state }) => heard.states.push(state);
  return { ...heard, stop: sdk.watchGameServer(hear, (error) => heard.errors.push(error), options) };
}

describe.each(PATHS)("over %s", (transport) => {
  test("everything shares one stream, and each stops alone", async () => {
    const { sidecar, sdk } = await pair(transport);
    const controller = new AbortController();
    const [stopped, aborted] = [listen(sdk), listen(sdk, { signal: controller.signal })];
    await until(() => aborted.states.length === 1);
    const late = listen(sdk);
    const iterator = sdk.watch();
    await iterator.next();
    const waiting = sdk.waitFor(({ state }) => state === "Hibernating");
    const pending = iterator.next();
    await iterator.return();
    stopped.stop();
    controller.abort();

    sidecar.update({ state: "Hibernating" });
    await waiting;
    await until(() => late.states.length === 2);
    expect(await pending).toEqual({ done: true, value: undefined });
    expect([stopped.states, aborted.states]).toEqual([["Scheduled"], ["Scheduled"]]);
    expect(late.states).toEqual(["Scheduled", "Hibernating"]);
    expect(requests(sidecar, "WatchGameServer")).toHaveLength(1);
  });

  test("a listener that throws, rejects or mutates harms no other", async () => {
    const { sidecar, sdk } = await pair(transport);
    const warn = jest.spyOn(process, "emitWarning").mockImplementation(() => {});
    afterTest(() => warn.mockRestore());
    const causes = [];
    const explode = (gameServer) => {
      gameServer.state = "Changed";
      throw "thrown";
    };
    sdk.watchGameServer(explode, ({ cause }) => causes.push(cause));
    sdk.watchGameServer(() => Promise.reject("rejected"));
    sdk.watchGameServer(explode, () => Promise.reject("again"));
    const healthy = listen(sdk);
    await until(() => healthy.states.length === 1);
    sidecar.allocate();
    await until(() => warn.mock.calls.length === 4);
    expect(healthy.states).toEqual(["Scheduled", "Allocated"]);
    expect(causes).toEqual(["thrown", "thrown"]);
    expect(warn).toHaveBeenCalledWith('A watch listener threw: "rejected"', "AgonesWarning");
  });

  test("a slow iterator keeps only the newest updates", async () => {
    const { sidecar, sdk } = await pair(transport);
    const iterator = sdk.watch();
    await iterator.next();
    let generation = 0;
    sdk.watchGameServer((gameServer) => ({ generation } = gameServer));
    for (let each = 1; each <= 200; each++) sidecar.update({ generation: each });
    await until(() => generation === 200);
    expect((await iterator.next()).value.generation).toBe(200 - 63);
  });

  test("an iterator throws on its signal", async () => {
    const { sdk } = await pair(transport);
    const controller = new AbortController();
    const iterator = sdk.watch({ signal: controller.signal });
    await iterator.next();
    const pending = failure(iterator.next());
    controller.abort("why");
    expect(await pending).toMatchObject({ code: "CANCELLED", cause: "why" });
  });

  test("an iterator ends at close", async () => {
    const { sdk } = await pair(transport);
    const iterator = sdk.watch();
    await iterator.next();
    const pending = iterator.next();
    await sdk.close();
    expect(await pending).toMatchObject({ done: true });
  });

  test.each([
    [
      "a restart",
      (sidecar) =>
        sidecar
          .stop()
          .then(() => connectionAttempts(6))
          .then(sidecar.start),
    ],
    ["a reset", (sidecar) => sidecar.disconnect()],
    ...(transport === "grpc" ? [["a GOAWAY", (sidecar) => sidecar.disconnect("goaway")]] : []),
  ])("the watch and health pings resume after %s", async (_, disrupt) => {
    const { sidecar, sdk } = await pair(transport);
    const heard = listen(sdk);
    sdk.startHealth({ intervalMs: 10, onError() {} });
    await until(() => heard.states.length === 1);
    await disrupt(sidecar);
    await until(() => heard.states.length === 2);
    sidecar.calls.length = 0;
    sidecar.allocate();
    await until(() => heard.states.includes("Allocated") && requests(sidecar, "Health").length > 0);
    expect(heard.errors).toMatchObject([{ code: "UNAVAILABLE", outcomeUnknown: false }]);
  });

  test("waitFor opens no stream for a condition that holds", async () => {
    const { sidecar, sdk } = await pair(transport);
    expect((await sdk.waitFor(({ address }) => address !== "")).address).toBe("127.0.0.1");
    expect(new Set(sidecar.calls.map(({ method }) => method))).toEqual(new Set(["GetGameServer"]));
  });

  test("waitFor outlasts the call timeout and a restart", async () => {
    const { sidecar, sdk } = await pair(transport, {}, { callTimeoutMs: 1 });
    const waiting = sdk.waitFor(({ state }) => state === "Allocated");
    await until(() => requests(sidecar, "WatchGameServer").length === 1);
    await sidecar.stop();
    sidecar.allocate();
    await sidecar.start();
    expect((await waiting).state).toBe("Allocated");
  });

  test("waitFor times out", async () => {
    const { sdk } = await pair(transport);
    expect((await failure(sdk.waitFor(() => false, { timeoutMs: 30 }))).code).toBe("DEADLINE_EXCEEDED");
  });

  test("waitFor passes on what the predicate throws", async () => {
    const { sdk } = await pair(transport);
    expect(await failure(sdk.waitFor(() => JSON.parse("{")))).toHaveProperty("name", "SyntaxError");
  });

  test("waitFor refuses an async predicate, which would match anything", async () => {
    const { sdk } = await pair(transport);
    expect((await failure(sdk.waitFor(async () => false))).code).toBe("INVALID_ARGUMENT");
  });

  test.each([
    ["a listener", (sdk) => sdk.watchGameServer(() => {})],
    ["an iterator", (sdk) => sdk.watch().next()],
    ["an endless waitFor", (sdk) => failure(sdk.waitFor(() => false))],
  ])("%s warns once of a watch that is refused, also after a lost connection", async (_, start) => {
    const { sidecar, sdk } = await pair(transport);
    const warn = jest.spyOn(process, "emitWarning").mockImplementation(() => {});
    afterTest(() => warn.mockRestore());
    sidecar.fail("WatchGameServer", { times: 1 });
    sidecar.fail("WatchGameServer", { code: "UNKNOWN", message: "no" });
    start(sdk);
    await until(() => requests(sidecar, "WatchGameServer").length >= 4);
    expect(warn.mock.calls).toEqual([["The watch was interrupted and will resume: no.", "AgonesWarning"]]);
  });

  test("health pings go out only while the check passes", async () => {
    const { sidecar, sdk } = await pair(transport);
    // The first ping loads the transport, which on a busy machine can take longer than a heartbeat allows.
    await sdk.health();
    sidecar.calls.length = 0;
    const verdicts = [true, false, "throw", true];
    const errors = [];
    let stopped = false;
    const heartbeat = sdk.startHealth({
      intervalMs: 1,
      onError: (error) => errors.push(error.message),
      async check() {
        stopped = verdicts.length === 0;
        if (stopped) heartbeat.stop();
        const verdict = verdicts.shift() ?? true;
        if (verdict === "throw") throw new Error("loop is stuck");
        return verdict;
      },
    });
    await until(() => stopped);
    // A write takes the same path as a ping, so a ping sent after the stop would arrive ahead of it.
    await sdk.setLabel("after", "stop", { confirm: true });
    expect(requests(sidecar, "Health")).toHaveLength(2);
    expect(errors).toEqual(["The health check threw: loop is stuck"]);
  });
});

test.each([
  [6, 3000],
  [0, 2500],
])("a health period of %i s gives a ping every %i ms", async (periodSeconds, intervalMs) => {
  const { sdk } = await pair("http", { gameServer: { health: { periodSeconds } } });
  const check = jest.fn(() => false);
  jest.useFakeTimers({ doNotFake: ["nextTick", "queueMicrotask", "setImmediate"] });
  afterTest(() => jest.useRealTimers());
  sdk.startHealth({ check });
  await jest.advanceTimersByTimeAsync(2 * intervalMs - 1);
  expect(check).toHaveBeenCalledTimes(2);
  await jest.advanceTimersByTimeAsync(1);
  expect(check).toHaveBeenCalledTimes(3);
});

describe("an HTTP watch", () => {
  const line = (state) => `${JSON.stringify({ result: { status: { state, novel: [1] }, novel: {} } })}\n`;
  const gateway = (stream) =>
    scriptedGateway(({ url }, response) =>
      url === "/gameserver" ? response.end('{"status":{}}') : stream(response),
    ).then(connectTo);

  test("takes lines split anywhere, unknown fields and an error line", async () => {
    let streams = 0;
    const sdk = await gateway(async (response) => {
      if (++streams > 1) return response.write(line("Again"));
      const bytes = Buffer.from(
        `${line("A")}${line("Prêt")}${line("B")}\n{"error":{"code":14,"message":"going down"}}\n`,
      );
      const insideCharacter = bytes.indexOf("ê") + 1;
      response.write(bytes.subarray(0, insideCharacter));
      await until(() => heard.states.includes("A"));
      response.write(bytes.subarray(insideCharacter));
    });
    const heard = listen(sdk);
    await until(() => heard.states.length === 4);
    expect(heard.states).toEqual(["A", "Prêt", "B", "Again"]);
    expect(heard.errors).toMatchObject([
      { code: "UNAVAILABLE", message: expect.stringContaining("going down") },
    ]);
  });

  test("stays open through hours of quiet", async () => {
    let stream = null;
    const sdk = await gateway((response) => {
      stream = response;
      response.write(line("A"));
    });
    const heard = listen(sdk);
    await until(() => heard.states.length === 1);
    // undici keeps its own clock, which moves only by ticks.
    const timers = require("undici/lib/util/timers.js");
    for (let hour = 0; hour < 5; hour++) timers.tick(3_600_000);
    stream.write(line("B"));
    await until(() => heard.states.length === 2);
    expect(heard).toMatchObject({ states: ["A", "B"], errors: [] });
  });
});

describe("an update that the sidecar makes before it registers the stream", () => {
  const at = (version, state) => ({ object_meta: { resource_version: version }, status: { state } });
  const line = (result) => `${JSON.stringify({ result })}\n`;

  /** `read` answers the reads that follow the stream's first message. */
  async function gateway(read) {
    let stream = null;
    let reads = 0;
    const { env } = await scriptedGateway(({ url }, response) => {
      if (url === "/gameserver") {
        return response.end(JSON.stringify(stream ? read(++reads, stream) : at("1", "Ready")));
      }
      stream = response;
      response.write(line(at("1", "Ready")));
    });
    return connectTo({ env });
  }

  test.each([1, 2])("reaches listeners and waitFor, when read %i is the first to show it", async (late) => {
    const sdk = await gateway((reads) => (reads < late ? at("1", "Ready") : at("2", "Allocated")));
    const waiting = sdk.waitFor(({ state }) => state === "Allocated");
    const heard = listen(sdk);
    await waiting;
    await until(() => heard.states.includes("Allocated"));
    expect(heard).toMatchObject({ states: ["Ready", "Allocated"], errors: [] });
  });

  test("is not confused with a read that is ahead of a healthy stream", async () => {
    const sdk = await gateway((_, stream) => {
      setImmediate(() => stream.write(line(at("2", "Reserved")) + line(at("3", "Allocated"))));
      return at("3", "Allocated");
    });
    const heard = listen(sdk);
    await until(() => heard.states.length >= 3);
    // The SDK would publish the read after 100 ms. Timers fire in order, so this one cannot fire before that.
    await sleep(150);
    expect(heard.states).toEqual(["Ready", "Reserved", "Allocated"]);
  });
});
