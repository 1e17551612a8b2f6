// The sidecar stores a write 500 ms after acknowledging it, over whatever it finds by then.
import { until } from "../../../test/support/until.ts";
import { connectTo, failure, pair, requests } from "./support/sidecars.ts";

const confirm = { confirm: true };
const MAP = "agones.dev/sdk-map";

/** The sidecar holds every write until the test flushes it. */
async function holding(gameServer) {
  const { sidecar, sdk } = await pair("http", { writeDelayMs: Infinity, gameServer });
  /** Starts a call, and resolves once the sidecar has had `count` of `method` and the client has caught up. */
  const pending = async (call, method, count = 1) => {
    const done = jest.fn();
    const result = call.then(done);
    await until(() => requests(sidecar, method).length >= count);
    await caughtUp();
    return { done, result };
  };
  const caughtUp = async () => {
    const updates = sdk.watch();
    const { resourceVersion } = sidecar.gameServer;
    for await (const update of updates) if (update.resourceVersion === resourceVersion) break;
    await sdk.health();
  };
  return { sidecar, sdk, pending, caughtUp };
}

describe("a confirmed state call", () => {
  test("ready on a Ready server sends nothing, so the next allocation stays", async () => {
    const { sidecar, sdk } = await holding({ state: "Ready" });
    await sdk.ready(confirm);
    sidecar.allocate();
    sidecar.flush();
    expect([sidecar.gameServer.state, requests(sidecar, "Ready")]).toEqual(["Allocated", []]);
  });

  test("ready on a server in RequestReady sends nothing, and waits for the controller", async () => {
    const { sidecar, sdk, pending } = await holding({ state: "RequestReady" });
    const { done, result } = await pending(sdk.ready(confirm), "GetGameServer", 2);
    expect(done).not.toHaveBeenCalled();
    sidecar.update({ state: "Ready" });
    await result;
    expect(requests(sidecar, "Ready")).toEqual([]);
  });

  test("ready waits for an earlier ready instead of sending a second", async () => {
    const { sidecar, sdk, pending } = await holding();
    const { result } = await pending(Promise.all([sdk.ready(confirm), sdk.ready(confirm)]), "Ready");
    sidecar.flush();
    await result;
    expect(requests(sidecar, "Ready")).toHaveLength(1);
  });

  test("ready on a Ready server replaces a reservation that is still queued", async () => {
    const { sidecar, sdk, pending } = await holding({ state: "Ready" });
    await sdk.reserve(0);
    const { done, result } = await pending(sdk.ready(confirm), "Ready");
    expect(done).not.toHaveBeenCalled();
    sidecar.flush();
    await result;
    expect(sidecar.gameServer.state).toBe("Ready");
  });

  test("ready is not confirmed by a second allocation of an Allocated server", async () => {
    const { sidecar, sdk, pending, caughtUp } = await holding({ state: "Allocated" });
    const { done, result } = await pending(sdk.ready(confirm), "Ready");
    sidecar.allocate();
    await caughtUp();
    expect(done).not.toHaveBeenCalled();
    sidecar.flush();
    await result;
  });

  test.each([
    ["Allocated", "Allocate", (sdk) => sdk.allocate(confirm)],
    ["Reserved", "Reserve", (sdk) => sdk.reserve(60, confirm)],
  ])("on a server that is already %s, %s waits for its own write", async (state, method, call) => {
    const { sidecar, sdk, pending } = await holding({ state });
    const { done, result } = await pending(call(sdk), method);
    expect(done).not.toHaveBeenCalled();
    sidecar.flush();
    await result;
  });
});

describe.each([
  ["labels", "setLabel", "SetLabel"],
  ["annotations", "setAnnotation", "SetAnnotation"],
])("%s", (kind, set, method) => {
  const dust2 = { [kind]: { [MAP]: "dust2" } };

  test("a confirmed write of the value that is there sends nothing", async () => {
    const { sidecar, sdk } = await holding(dust2);
    await sdk[set]("map", "dust2", confirm);
    expect(requests(sidecar, method)).toEqual([]);
  });

  test("a confirmed write of the value that is there replaces a queued one, and waits", async () => {
    const { sidecar, sdk, pending } = await holding(dust2);
    await sdk[set]("map", "lobby");
    const { done, result } = await pending(sdk[set]("map", "dust2", confirm), method, 2);
    expect(done).not.toHaveBeenCalled();
    sidecar.flush();
    await result;
    expect(sidecar.gameServer[kind][MAP]).toBe("dust2");
  });

  test.each(["the same client", "a client from before the allocation", "a client from after it"])(
    "an allocation's value outlasts a write to another key by %s",
    async (who) => {
      const { sidecar, sdk } = await holding({ state: "Ready" });
      const early = who === "the same client" ? sdk : await connectTo(sidecar, "http");
      await sdk[set]("map", "lobby");
      sidecar.flush();
      sidecar.allocate(dust2);
      const writer = who.endsWith("after it") ? await connectTo(sidecar, "http") : early;
      await writer[set]("phase", "warmup");
      sidecar.flush();
      expect(sidecar.gameServer[kind]).toMatchObject({ [MAP]: "dust2", "agones.dev/sdk-phase": "warmup" });
    },
  );

  test("an allocation's value outlasts a confirmed write that was already queued", async () => {
    const { sidecar, sdk, pending } = await holding({ state: "Ready" });
    await sdk[set]("map", "lobby");
    sidecar.flush();
    const { result } = await pending(sdk[set]("phase", "warmup", confirm), method, 2);
    sidecar.allocate(dust2);
    await until(() => requests(sidecar, method).length === 3);
    sidecar.flush();
    await result;
    expect(sidecar.gameServer[kind][MAP]).toBe("dust2");
  });

  test("the game can still replace an allocation's value", async () => {
    const { sidecar, sdk } = await holding({ state: "Ready" });
    sidecar.allocate(dust2);
    await sdk[set]("map", "nuke");
    await sdk[set]("phase", "warmup");
    sidecar.flush();
    expect(sidecar.gameServer[kind][MAP]).toBe("nuke");
  });

  test("another client's queued write survives, if the allocation left its key alone", async () => {
    const { sidecar, sdk } = await holding({ state: "Ready", ...dust2 });
    const game = await connectTo(sidecar, "http");
    sidecar.allocate();
    await game[set]("map", "nuke");
    await sdk[set]("phase", "warmup");
    sidecar.flush();
    expect(sidecar.gameServer[kind][MAP]).toBe("nuke");
  });
});

test("Agones' own version annotation is never sent back to it", async () => {
  const { sidecar, sdk } = await holding();
  sidecar.allocate({ annotations: { "agones.dev/sdk-version": "1.61.0" } });
  await sdk.setAnnotation("phase", "warmup");
  expect(requests(sidecar, "SetAnnotation")).toEqual([{ key: "phase", value: "warmup" }]);
});

describe("setListCapacity", () => {
  test("never sends an unknown name, on which Agones 1.54 crashes", async () => {
    const { sidecar, sdk } = await holding();
    expect((await failure(sdk.beta.setListCapacity("playres", 5))).code).toBe("NOT_FOUND");
    expect(requests(sidecar, "UpdateList")).toEqual([]);
  });

  test("waits until the list's pending edits are stored, since the sidecar would drop them", async () => {
    const { sidecar, sdk } = await holding();
    await sdk.beta.appendListValue("players", "ada");
    const resizing = sdk.beta.setListCapacity("players", 5);
    await until(() => requests(sidecar, "GetList").length > 1 || requests(sidecar, "UpdateList").length > 0);
    expect(requests(sidecar, "UpdateList")).toEqual([]);
    sidecar.flush();
    await resizing;
    sidecar.flush();
    expect(sidecar.gameServer.lists.players).toEqual({ capacity: 5, values: ["ada"] });
  });
});
