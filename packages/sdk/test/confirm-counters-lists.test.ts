import { until } from "../../../test/support/until.ts";
import { counterOf, hasState } from "../src/index.ts";
import { failure, onEverySidecar, pair, requests, TRANSPORTS } from "./support/sidecars.ts";

const CONFIRM = { confirm: true };
const gameServer = {
  counters: { rooms: { count: 1, capacity: 10 } },
  lists: { maps: { capacity: 3, values: ["a", "b"] } },
};
const HELD = { gameServer, writeDelayMs: Infinity };
const writes = ({ calls }) => calls.filter(({ method }) => /^(Update|Add|Remove)/.test(method));
const WRITES = [
  ["incrementCounter", "rooms", 2, { count: 3, capacity: 10 }],
  ["decrementCounter", "rooms", 1, { count: 0, capacity: 10 }],
  ["setCounterCount", "rooms", 7, { count: 7, capacity: 10 }],
  ["setCounterCapacity", "rooms", 7, { count: 1, capacity: 7 }],
  ["appendListValue", "maps", "c", { capacity: 3, values: ["a", "b", "c"] }],
  ["deleteListValue", "maps", "a", { capacity: 3, values: ["b"] }],
  ["setListValues", "maps", ["a"], { capacity: 3, values: ["a"] }],
  ["setListCapacity", "maps", 1, { capacity: 1, values: ["a"] }],
];
const stored = ({ gameServer: { counters, lists } }, name) => counters[name] ?? lists[name];

onEverySidecar((open) => {
  test("confirmed counter and list writes show on the GameServer", async () => {
    const sdk = await open();
    await sdk.beta.incrementCounter("rooms", 2, CONFIRM);
    await sdk.beta.setListValues("players", ["bob", "ada", "bob", "eve"], CONFIRM);
    const now = await sdk.getGameServer();
    expect(now.lists.players.values).toEqual(["bob", "ada", "eve"]);
    expect(counterOf(now, "rooms")).toEqual({ count: 3, capacity: 10, available: 7 });
    expect(await sdk.beta.getCounter("rooms")).toEqual(counterOf(now, "rooms"));
  });
});

test.each(WRITES)(
  "%s is confirmed only once stored, after a restart has lost it",
  async (call, name, argument, expected) => {
    const { sidecar, sdk } = await pair("http", HELD);
    const confirmed = sdk.beta[call](name, argument, CONFIRM).then(() => stored(sidecar, name));
    await until(() => writes(sidecar).length === 1);
    await sidecar.restart();
    await until(() => writes(sidecar).length === 2);
    sidecar.flush();
    expect(await confirmed).toEqual(expected);
  },
);

test("an increment whose reply is lost counts once", async () => {
  const { sidecar, sdk } = await pair("http", { gameServer });
  sidecar.loseReply("UpdateCounter", { times: 1 });
  await sdk.beta.incrementCounter("rooms", 1, CONFIRM);
  expect([stored(sidecar, "rooms").count, writes(sidecar).length]).toEqual([2, 1]);
});

test("an increment is not sent again if the counter changed during the outage", async () => {
  const { sidecar, sdk } = await pair("http", HELD);
  const error = failure(sdk.beta.incrementCounter("rooms", 1, CONFIRM));
  await until(() => writes(sidecar).length === 1);
  await sidecar.stop();
  sidecar.allocate({ counters: { rooms: { action: "Increment", amount: 4 } } });
  await sidecar.start();
  expect(await error).toMatchObject({ code: "ABORTED", outcomeUnknown: true });
  expect(writes(sidecar)).toHaveLength(1);
});

test("an allocation that reaches the expected count does not confirm a queued increment", async () => {
  const { sidecar, sdk } = await pair("http", HELD);
  const error = failure(sdk.beta.incrementCounter("rooms", 1, { confirm: true, timeoutMs: 2500 }));
  await until(() => writes(sidecar).length === 1);
  sidecar.allocate({ counters: { rooms: { action: "Increment", amount: 1 } } });
  expect(await error).toMatchObject({ code: "DEADLINE_EXCEEDED", outcomeUnknown: true });
});

test("writes that are confirmed together share one flush", async () => {
  const { sidecar, sdk } = await pair("http", HELD);
  const all = Promise.all([1, 2, 3].map((amount) => sdk.beta.incrementCounter("rooms", amount, CONFIRM)));
  await until(() => writes(sidecar).length === 3);
  sidecar.flush();
  await all;
  expect(stored(sidecar, "rooms").count).toBe(7);
});

test("after a restart, the newest of several counts is the one resent, and confirms them all", async () => {
  const { sidecar, sdk } = await pair("http", HELD);
  const all = Promise.all([2, 3, 4].map((count) => sdk.beta.setCounterCount("rooms", count, CONFIRM)));
  await until(() => writes(sidecar).length === 3);
  await sidecar.restart();
  await until(() => writes(sidecar).length > 3);
  sidecar.flush();
  await all;
  expect(writes(sidecar).map(({ request }) => request.counterUpdateRequest.count)).toEqual([2, 3, 4, 4]);
});

test("a count that a later one replaces is confirmed with it, so closing then cancels nothing", async () => {
  const { sidecar, sdk } = await pair("http", HELD);
  const calls = [2, 3].map((count) => sdk.beta.setCounterCount("rooms", count, CONFIRM));
  await until(() => writes(sidecar).length === 2);
  sidecar.flush();
  await Promise.race(calls);
  await new Promise(setImmediate);
  await sdk.close();
  await expect(Promise.all(calls)).resolves.toHaveLength(2);
});

test("a confirmed write that would change nothing sends nothing", async () => {
  const { sidecar, sdk } = await pair("http", HELD);
  await sdk.beta.setCounterCount("rooms", 1, CONFIRM);
  await sdk.beta.incrementCounter("rooms", 0, CONFIRM);
  await sdk.beta.setListValues("maps", ["a", "b"], CONFIRM);
  expect(writes(sidecar)).toEqual([]);
});

test("setListValues works on the stock role, and changes nothing if the values do not fit", async () => {
  const { sidecar, sdk } = await pair("http", { gameServer, refuseUpdateList: true });
  expect(await failure(sdk.beta.setListValues("maps", ["w", "x", "y", "z"]))).toMatchObject({
    code: "OUT_OF_RANGE",
    outcomeUnknown: false,
  });
  expect(await failure(sdk.beta.setListValues("maps", "xy"))).toMatchObject({ code: "INVALID_ARGUMENT" });
  await sdk.beta.setListValues("maps", ["x", "y", "a"], CONFIRM);
  expect(stored(sidecar, "maps").values).toEqual(["x", "y", "a"]);
});

test.each(TRANSPORTS)(
  "polling over %s opens no stream, and notices a restart between two reads",
  async (transport) => {
    const { sidecar, sdk } = await pair(transport, HELD, { watch: "poll" });
    const confirmed = sdk.setLabel("map", "nuke", CONFIRM);
    await until(() => requests(sidecar, "SetLabel").length === 1);
    await sidecar.restart();
    await until(() => requests(sidecar, "SetLabel").length >= 2);
    sidecar.flush();
    await confirmed;
    expect(requests(sidecar, "WatchGameServer")).toEqual([]);
  },
);

test("hasState takes several states, and counterOf refuses an undeclared name", () => {
  expect([
    hasState({ state: "Ready" }, "Allocated", "Ready"),
    hasState({ state: "Ready" }, "Allocated"),
  ]).toEqual([true, false]);
  expect(() => counterOf(gameServer, "constructor")).toThrow(/no counter "constructor"/);
});
