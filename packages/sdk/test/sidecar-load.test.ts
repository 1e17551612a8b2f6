// The client must not ask of a sidecar what makes it leak or deadlock.
import { onEverySidecar, PATHS, pair, requests } from "./support/sidecars.ts";
import { failuresOf } from "./support/simulation.ts";

const confirm = { confirm: true };

describe.each(PATHS)("over %s", (path) => {
  test("confirmed writes, waits and watches in a row share one stream", async () => {
    const { sidecar, sdk } = await pair(path);
    for (let round = 0; round < 5; round++) {
      await sdk.setLabel("round", String(round), confirm);
      for await (const _ of sdk.watch()) break;
    }
    expect(requests(sidecar, "WatchGameServer")).toHaveLength(1);
  });

  test("a stream that breaks while idle is reopened by its next user", async () => {
    const { sidecar, sdk } = await pair(path);
    await sdk.setLabel("a", "1", confirm);
    await sidecar.restart();
    await sdk.setLabel("a", "2", confirm);
    expect(requests(sidecar, "WatchGameServer")).toHaveLength(2);
  });

  test("a watch on an idle stream starts from the current GameServer", async () => {
    const { sidecar, sdk } = await pair(path);
    await sdk.setLabel("a", "1", confirm);
    sidecar.allocate();
    expect((await sdk.watch().next()).value.state).toBe("Allocated");
  });
});

/** Sends `count` labels at once in simulated time, where each message takes a few milliseconds. */
async function burst(count, resourceVersion) {
  const keys = Array.from({ length: count }, (_, index) => `k${index}`);
  const outcome = { keys, flushes: 0 };
  await failuresOf([1], ["Scheduled"], async ({ sdk, store, dispatcher }, advance) => {
    store.update({ resourceVersion });
    store.watchers.add(() => outcome.flushes++);
    await Promise.all([sdk.getGameServer(), advance(20)]);
    await Promise.all([...keys.map((key) => sdk.setLabel(key, "v")), advance(2000)]);
    outcome.arrived = dispatcher.calls.flatMap(({ request }) => request.key ?? []);
  });
  return outcome;
}

test("labels go one at a time to a sidecar in local mode, and so arrive in order", async () => {
  const { keys, arrived } = await burst(70, "v1");
  expect(arrived).toEqual(keys);
});

test("more labels than can be sent one at a time in 500 ms still take one flush in a cluster", async () => {
  const { arrived, flushes } = await burst(200, "2");
  expect([arrived.length, flushes]).toEqual([200, 1]);
});

onEverySidecar((open) => {
  test("many confirmed labels and annotations at once are all stored", async () => {
    const sdk = await open();
    const keys = Array.from({ length: 30 }, (_, index) => `k${index}`);
    const options = { confirm: true, timeoutMs: 15_000 };
    await Promise.all(
      keys.flatMap((key) => [sdk.setLabel(key, "v", options), sdk.setAnnotation(key, "v", options)]),
    );
    const all = Object.fromEntries(keys.map((key) => [`agones.dev/sdk-${key}`, "v"]));
    expect(await sdk.getGameServer()).toMatchObject({ labels: all, annotations: all });
  });

  test("a state call is confirmed when it is repeated", async () => {
    const sdk = await open();
    for (const call of ["ready", "ready", "allocate", "allocate"]) await sdk[call](confirm);
    expect((await sdk.getGameServer()).state).toBe("Allocated");
  });
});
