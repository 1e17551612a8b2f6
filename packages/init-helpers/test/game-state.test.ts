import { until } from "../../../test/support/until.ts";
import { counters, env, lists, metadata } from "../src/index.ts";
import { initHarness } from "./harness.ts";

const gameServer = {
  counters: { rooms: { count: 1, capacity: 10 }, huge: { count: 0, capacity: 1 } },
  lists: { admins: { capacity: 3, values: ["a", "b", "c"] } },
};
const writes = (sidecar) => sidecar.calls.filter(({ method }) => /^(Update|Add|Remove)/.test(method));

describe.each(["http", "grpc"])("over %s", (transport) => {
  test("counters and lists are set and confirmed, and a rerun gives the same state", async () => {
    const { run, sidecar } = await initHarness({
      gameServer,
      refuseUpdateList: true,
      writeDelayMs: 50,
      env: { MAX: "64" },
    });
    const steps = [
      counters({
        counters: {
          rooms: { count: 50, capacity: "{{ env.MAX }}" },
          huge: { capacity: "9223372036854775807" },
        },
      }),
      lists({ lists: { admins: { capacity: 3, values: ["c", "{{ gameServer.name }}", "x/y z", "c"] } } }),
    ];
    for (let round = 0; round < 2; round++) {
      const result = await run(steps, { connect: { transport } });
      expect(sidecar.gameServer).toMatchObject({
        counters: { rooms: { count: 50, capacity: 64 }, huge: { count: 0, capacity: "9223372036854775807" } },
        lists: { admins: { values: ["c", "local", "x/y z"] } },
      });
      expect(result.steps.counters.counters.rooms).toEqual({ count: 50, capacity: 64 });
    }
  });
});

test("a count and a capacity can be set to zero", async () => {
  const { run, sidecar } = await initHarness({ gameServer });
  await run([counters({ counters: { rooms: 0, huge: { capacity: 0 } } })]);
  expect(sidecar.gameServer.counters).toEqual({
    rooms: { count: 0, capacity: 10 },
    huge: { count: 0, capacity: 0 },
  });
});

test.each([
  ["given a smaller capacity", { capacity: 1, values: ["c"] }, { capacity: 1, values: ["c"] }],
  ["emptied", [], { capacity: 3, values: [] }],
])("a list can be %s", async (_, admins, expected) => {
  const { run, sidecar } = await initHarness({ gameServer });
  await run([lists({ lists: { admins } })]);
  expect(sidecar.gameServer.lists.admins).toEqual(expected);
});

test("a write that is lost in a sidecar crash is sent again", async () => {
  const { run, sidecar } = await initHarness({ gameServer, writeDelayMs: Infinity });
  const running = run([counters({ counters: { rooms: 7 } })]);
  await until(() => writes(sidecar).length === 1);
  await sidecar.restart();
  await until(() => writes(sidecar).length === 2);
  sidecar.flush();
  expect((await running).gameServer.counters.rooms.count).toBe(7);
});

test("an append whose reply is lost is not made twice", async () => {
  const { run, sidecar } = await initHarness({ gameServer });
  sidecar.loseReply("AddListValue", { times: 1 });
  await run([lists({ lists: { admins: ["z"] } })]);
  expect(sidecar.gameServer.lists.admins.values).toEqual(["z"]);
  expect(writes(sidecar).filter(({ method }) => method === "AddListValue")).toHaveLength(1);
});

test("a capacity that Agones refuses to change shows the YAML to add", async () => {
  const { run } = await initHarness({ gameServer, refuseUpdateList: true });
  await expect(run([lists({ lists: { admins: { capacity: 8 } } })])).rejects.toThrow(
    "spec:\n  lists:\n    admins:\n      capacity: 8",
  );
});

test.each([
  [
    counters({ counters: { rooms: 2, roms: { capacity: 4 } } }),
    /did you mean "rooms".*spec:\n {2}counters:\n {4}roms:\n {6}capacity: 4/s,
  ],
  [counters({ counters: { rooms: 11 } }), "above its capacity of 10"],
  [counters({ counters: { rooms: "{{ gameServer.name }}" } }), 'found "local"'],
  [counters({ counters: { rooms: -1 } }), "expected a whole number"],
  [lists({ lists: { constructor: ["a"] } }), 'declares no list "constructor"'],
  [lists({ lists: { admins: [1, 2, 3, 4] } }), "capacity: 4"],
  [lists({ lists: { admins: ["{{ env.PW }}"] } }), "holds a secret"],
])("mistake %# writes nothing", async (step, message) => {
  const { run, sidecar } = await initHarness({ gameServer });
  await expect(run([env({ vars: { PW: { random: 16 } } }), step])).rejects.toThrow(message);
  expect(writes(sidecar)).toEqual([]);
});

test("a counter that already has its values gets no write that could overwrite an allocation's", async () => {
  const { run, sidecar } = await initHarness({ gameServer, writeDelayMs: Infinity });
  await run([counters({ counters: { rooms: { count: 1, capacity: 10 } } })]);
  expect(writes(sidecar)).toEqual([]);
});

test("a step that takes back a pending write ends only once its own is stored", async () => {
  const { run, sidecar } = await initHarness({ gameServer, writeDelayMs: 500 });
  const increment = { name: "increment", run: ({ sdk }) => sdk.beta.incrementCounter("rooms") };
  await run([increment, counters({ counters: { rooms: 1 } })]);
  sidecar.update({ counters: { rooms: { count: 5, capacity: 10 } } });
  sidecar.flush();
  expect(sidecar.gameServer.counters.rooms.count).toBe(5);
});

test.each([
  ["counter", () => counters({ counters: { "{{ env.NAME }}": 1 } })],
  ["list", () => lists({ lists: { "{{ env.NAME }}": [] } })],
])("a template as a %s's name is refused", async (_, step) => {
  const { run } = await initHarness({ gameServer });
  await expect((async () => run([step()]))()).rejects.toThrow(/plain name/);
});

test("with confirm: false, the steps end while the sidecar still holds their writes", async () => {
  const { run, sidecar } = await initHarness({ gameServer, writeDelayMs: Infinity });
  const { steps } = await run([
    metadata({ labels: { map: "nuke" }, confirm: false }),
    counters({ counters: { rooms: 7 }, confirm: false }),
    lists({ lists: { admins: { capacity: 2, values: ["c", "z"] } }, confirm: false }),
  ]);
  const expected = {
    counters: { rooms: { count: 7, capacity: 10 } },
    lists: { admins: { capacity: 2, values: ["c", "z"] } },
  };
  expect({ counters: steps.counters.counters, lists: steps.lists.lists }).toEqual(expected);
  expect(sidecar.gameServer).toMatchObject(gameServer);
  sidecar.flush();
  expect(sidecar.gameServer).toMatchObject({ ...expected, labels: { "agones.dev/sdk-map": "nuke" } });
});
