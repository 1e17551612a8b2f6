import { getEventListeners } from "node:events";
import { until } from "../../../test/support/until.ts";
import {
  ARENA,
  connectionAttempts,
  connectTo,
  failure,
  PATHS,
  pair,
  requests,
  scriptedGateway,
} from "./support/sidecars.ts";

const NOT_REPEATABLE = [
  ["UpdateCounter", (sdk) => sdk.beta.incrementCounter("rooms")],
  ["UpdateCounter", (sdk) => sdk.beta.decrementCounter("rooms")],
  ["AddListValue", (sdk) => sdk.beta.appendListValue("players", "bo")],
  ["RemoveListValue", (sdk) => sdk.beta.deleteListValue("players", "ada")],
  ["PlayerConnect", (sdk) => sdk.alpha.playerConnect("ada")],
  ["Ready", (sdk) => sdk.ready()],
  ["Allocate", (sdk) => sdk.allocate()],
  ["Reserve", (sdk) => sdk.reserve(0)],
  ["Shutdown", (sdk) => sdk.shutdown()],
];

const REPEATABLE = [
  ["GetList", (sdk) => sdk.beta.getListValues("players")],
  ["Health", (sdk) => sdk.health()],
  ["SetLabel", (sdk) => sdk.setLabel("map", "dust2")],
  ["SetAnnotation", (sdk) => sdk.setAnnotation("map", "dust2")],
  ["UpdateCounter", (sdk) => sdk.beta.setCounterCount("rooms", 3)],
  ["UpdateList", (sdk) => sdk.beta.setListCapacity("players", 9)],
];

describe.each(PATHS)("over %s", (transport) => {
  const open = (options) => pair(transport, { gameServer: ARENA, ...options });

  test.each(NOT_REPEATABLE)("%s is not repeated when its reply is lost", async (method, call) => {
    const { sidecar, sdk } = await open();
    sidecar.loseReply(method, { times: 1 });
    expect(await failure(call(sdk))).toMatchObject({ code: "UNAVAILABLE", outcomeUnknown: true });
    await sdk.health();
    expect(requests(sidecar, method)).toHaveLength(1);
  });

  test.each(REPEATABLE)("%s is repeated when its reply is lost", async (method, call) => {
    const { sidecar, sdk } = await open();
    sidecar.loseReply(method, { times: 2 });
    await call(sdk);
    expect(requests(sidecar, method)).toHaveLength(3);
  });

  test("a write made during an outage is sent once when it ends", async () => {
    const { sidecar, sdk } = await open();
    await sidecar.stop();
    const writing = sdk.beta.incrementCounter("rooms");
    await connectionAttempts(2);
    await sidecar.start();
    await writing;
    expect(await sdk.beta.getCounterCount("rooms")).toBe(2);
  });

  test("a write that timed out unsent has a known outcome, and is not sent later", async () => {
    const { sidecar, sdk } = await open();
    await sidecar.stop();
    const error = await failure(sdk.ready({ timeoutMs: 80 }));
    expect(error).toMatchObject({ code: "DEADLINE_EXCEEDED", outcomeUnknown: false });
    await sidecar.start();
    await sdk.allocate({ confirm: true });
    expect(requests(sidecar, "Ready")).toEqual([]);
  });

  test.each(["UNKNOWN", "PERMISSION_DENIED", "NOT_FOUND", "UNIMPLEMENTED"])(
    "a refusal with %s is not retried, and keeps its code",
    async (code) => {
      const { sidecar, sdk } = await open();
      sidecar.fail("SetLabel", { code, message: "no", times: 1 });
      const message = 'Could not set the label "a": no.';
      expect(await failure(sdk.setLabel("a", "b"))).toMatchObject({ code, message, outcomeUnknown: false });
      expect(requests(sidecar, "SetLabel")).toHaveLength(1);
    },
  );

  test("the default role's refusal of UpdateList is explained", async () => {
    const { sdk } = await open({ refuseUpdateList: true });
    expect(await failure(sdk.beta.setListCapacity("players", 2))).toMatchObject({
      code: "PERMISSION_DENIED",
      message: expect.stringMatching(/no gameservers for fleet.*Agones 1\.55.*in the manifest/),
    });
  });

  test("local mode's refusal of UpdateList is explained", async () => {
    const { sidecar, sdk } = await open();
    sidecar.fail("UpdateList", { code: "UNKNOWN", message: "no players for list" });
    expect(await failure(sdk.beta.setListCapacity("players", 2))).toMatchObject({
      code: "FAILED_PRECONDITION",
      message: expect.stringContaining("Add that list"),
    });
  });

  test("a hung read ends at its deadline", async () => {
    const { sidecar, sdk } = await pair(transport, {}, { callTimeoutMs: 100 });
    sidecar.hang("GetGameServer");
    expect(await failure(sdk.getGameServer())).toMatchObject({
      code: "DEADLINE_EXCEEDED",
      outcomeUnknown: false,
    });
  });

  test("a hung write ends on its signal", async () => {
    const { sidecar, sdk } = await open();
    sidecar.hang("Ready");
    const controller = new AbortController();
    const aborted = failure(sdk.ready({ signal: controller.signal, timeoutMs: Infinity }));
    await until(() => requests(sidecar, "Ready").length === 1);
    controller.abort("why");
    expect(await aborted).toMatchObject({ code: "CANCELLED", cause: "why", outcomeUnknown: true });
  });

  test("a hung write ends at close", async () => {
    const { sidecar, sdk } = await open();
    sidecar.hang("SetLabel");
    const closed = failure(sdk.setLabel("a", "b", { timeoutMs: Infinity }));
    await until(() => requests(sidecar, "SetLabel").length === 1);
    await sdk.close();
    expect(await closed).toMatchObject({ code: "CANCELLED", outcomeUnknown: true });
  });

  test("many calls share one listener on a signal", async () => {
    const { sdk } = await open();
    const { signal } = new AbortController();
    const reads = Array.from({ length: 100 }, () => sdk.getGameServer({ signal }));
    expect(getEventListeners(signal, "abort")).toHaveLength(1);
    await Promise.all(reads);
    expect(getEventListeners(signal, "abort")).toHaveLength(0);
  });

  test("writes to one key keep their order through retries", async () => {
    const { sidecar, sdk } = await open();
    sidecar.loseReply("SetLabel", { times: 2 });
    await Promise.all(["1", "2", "3"].map((value) => sdk.setLabel("round", value)));
    expect(requests(sidecar, "SetLabel").map(({ value }) => value)).toEqual(["1", "1", "1", "2", "3"]);
  });

  test("a write that gives up in the queue lets no later one overtake, and other keys go ahead", async () => {
    const { sidecar, sdk } = await open();
    const release = sidecar.hang("SetLabel", { times: 1 });
    const first = sdk.setLabel("round", "1");
    await until(() => requests(sidecar, "SetLabel").length === 1);
    const second = failure(sdk.setLabel("round", "2", { timeoutMs: 10 }));
    const third = sdk.setLabel("round", "3");
    expect(await second).toMatchObject({ code: "DEADLINE_EXCEEDED", outcomeUnknown: false });
    await sdk.setLabel("map", "other");
    release();
    await Promise.all([first, third]);
    expect(requests(sidecar, "SetLabel").map(({ value }) => value)).toEqual(["1", "other", "3"]);
  });
});

describe("an HTTP gateway", () => {
  const gateway = (answer) =>
    scriptedGateway(({ url }, response) =>
      url === "/gameserver" ? response.end('{"status":{}}') : answer(response),
    ).then(connectTo);

  test("that lacks a route is UNIMPLEMENTED, as on gRPC", async () => {
    const sdk = await gateway((response) => response.writeHead(404).end('{"code":5,"message":"Not Found"}'));
    expect((await failure(sdk.alpha.getPlayerCount())).code).toBe("UNIMPLEMENTED");
  });

  test("may answer an update with an empty message", async () => {
    const sdk = await gateway((response) => response.end("{}"));
    expect(await sdk.beta.incrementCounter("rooms")).toBeUndefined();
  });

  test.each(["<html>", '{"count":"many"}', "x".repeat(17 * 2 ** 20)].map((body) => [body.slice(0, 9), body]))(
    "that answers %s gives INTERNAL",
    async (_, body) => {
      const sdk = await gateway((response) => response.end(body));
      expect((await failure(sdk.beta.getCounterCount("rooms"))).code).toBe("INTERNAL");
      expect(await failure(sdk.beta.incrementCounter("rooms"))).toMatchObject({
        code: "INTERNAL",
        outcomeUnknown: true,
      });
    },
  );
});
