import { ARENA, failure, INT64_MAX, onEverySidecar } from "../support/sidecars.ts";

const AWKWARD = "a b?c#d%41:é";

async function refusal(promise) {
  const error = await failure(promise);
  expect(error.outcomeUnknown).toBe(false);
  return error.code;
}

onEverySidecar((open) => {
  test("counts, down to zero", async () => {
    const { beta } = await open();
    await beta.incrementCounter("rooms", 4);
    await beta.incrementCounter("rooms");
    await beta.decrementCounter("rooms", 2);
    await beta.incrementCounter("rooms", 0);
    expect([await beta.getCounterCount("rooms"), await beta.getCounterCapacity("rooms")]).toEqual([4, 10]);
    await beta.setCounterCount("rooms", 0);
    await beta.setCounterCapacity("rooms", 0);
    expect([await beta.getCounterCount("rooms"), await beta.getCounterCapacity("rooms")]).toEqual([0, 0]);
  });

  test("keeps 64-bit values exact, and takes them back", async () => {
    const { beta } = await open();
    await beta.setCounterCount("huge", Number.MAX_SAFE_INTEGER);
    expect(await beta.getCounterCount("huge")).toBe(Number.MAX_SAFE_INTEGER);
    await beta.incrementCounter("huge", 2n);
    expect(await beta.getCounterCount("huge")).toBe("9007199254740993");
    await beta.setCounterCount("huge", await beta.getCounterCapacity("huge"));
    expect(await beta.getCounterCount("huge")).toBe(INT64_MAX);
    await beta.decrementCounter("huge", INT64_MAX);
    expect(await beta.getCounterCount("huge")).toBe(0);
  });

  test("edits lists, and a new capacity keeps the values", async () => {
    const { beta } = await open();
    await Promise.all([beta.appendListValue("players", "bo"), beta.appendListValue("players", "cy")]);
    await beta.deleteListValue("players", "ada");
    await beta.setListCapacity("players", 2);
    expect(await beta.getListValues("players")).toEqual(["bo", "cy"]);
    expect([await beta.getListLength("players"), await beta.getListCapacity("players")]).toEqual([2, 2]);
    expect([await beta.listContains("players", "bo"), await beta.listContains("players", "ada")]).toEqual([
      true,
      false,
    ]);
    await beta.setListCapacity("players", 0);
    expect(await beta.getListCapacity("players")).toBe(0);
  });

  test("takes names that mean something in a URL", async () => {
    const { beta } = await open();
    await beta.incrementCounter(AWKWARD);
    await beta.appendListValue(AWKWARD, "x/y");
    expect([await beta.getCounterCount(AWKWARD), await beta.getListValues(AWKWARD)]).toEqual([5, ["x/y"]]);
  });

  // Some names and values contain the wording of another refusal, which must not confuse the client.
  test.each([
    ["getCounterCount", ["out of range"], "NOT_FOUND"],
    ["incrementCounter", ["constructor"], "NOT_FOUND"],
    ["incrementCounter", ["nope", 0], "NOT_FOUND"],
    ["getListValues", ["__proto__"], "NOT_FOUND"],
    ["deleteListValue", ["players", "already exists"], "NOT_FOUND"],
    ["appendListValue", ["players", "not found"], "ALREADY_EXISTS"],
    ["appendListValue", ["full", "di"], "OUT_OF_RANGE"],
    ["incrementCounter", ["rooms", 10], "OUT_OF_RANGE"],
    ["decrementCounter", ["rooms", 2], "OUT_OF_RANGE"],
    ["setCounterCount", ["rooms", 11], "OUT_OF_RANGE"],
    ["setListCapacity", ["players", 1001], "OUT_OF_RANGE"],
  ])("%s with %j is %s", async (method, args, code) => {
    const lists = { players: { capacity: 3, values: ["not found"] }, full: { capacity: 1, values: ["cy"] } };
    const { beta } = await open({ ...ARENA, lists });
    expect(await refusal(beta[method](...args))).toBe(code);
  });

  test("tracks players", async () => {
    const { alpha } = await open();
    const connects = ["ada", "ada", "a/b+c=="].map((id) => alpha.playerConnect(id));
    expect(await Promise.all(connects)).toEqual([true, false, true]);
    expect(await refusal(alpha.playerConnect("cy"))).toBe("OUT_OF_RANGE");
    expect(await alpha.getConnectedPlayers()).toEqual(["ada", "a/b+c=="]);
    const lookups = ["ada", "a/b+c==", "cy", ""].map((id) => alpha.isPlayerConnected(id));
    expect(await Promise.all(lookups)).toEqual([true, true, false, false]);
    expect([await alpha.playerDisconnect("ada"), await alpha.playerDisconnect("ada")]).toEqual([true, false]);
    await alpha.setPlayerCapacity(0);
    expect([await alpha.getPlayerCount(), await alpha.getPlayerCapacity()]).toEqual([1, 0]);
  });

  test("says when player tracking is off", async () => {
    const sdk = await open({ ...ARENA, players: undefined });
    expect(await sdk.getGameServer()).not.toHaveProperty("players");
    expect(await failure(sdk.alpha.getPlayerCount())).toMatchObject({
      code: "FAILED_PRECONDITION",
      message: expect.stringContaining("PlayerTracking not enabled"),
    });
  });
});
