import Official from "@google-cloud/agones-sdk";
import { afterTest, closedAfterTest } from "../../../test/support/clean-up.ts";
import { until } from "../../../test/support/until.ts";
import Compat from "../src/compat.ts";
import { describeEachSidecar, failure, localSidecar, requests } from "./support/sidecars.ts";

function construct(Client, { env }) {
  Object.assign(process.env, env);
  afterTest(() => {
    for (const name of Object.keys(env)) delete process.env[name];
  });
  const client = closedAfterTest(new Client());
  // The official client's `close` leaves these two channels open.
  for (const part of [client.alpha, client.beta]) afterTest(() => part.client?.close());
  return client;
}

/** The script leaves the sidecar as it found it, apart from the state and metadata that it sets again. */
const SCRIPT = [
  ["connect"],
  ["ready"],
  ["reserve", 600],
  ["reserve", "600"],
  ["reserve", -1],
  ["reserve"],
  ["shutdown"],
  ["allocate"],
  ["health"],
  ["setLabel", "map", "dust2"],
  ["setLabel", "unset"],
  ["setAnnotation", "version", "1.2.3"],
  ["beta.incrementCounter", "rooms", 5],
  ["beta.incrementCounter", "rooms", -2],
  ["beta.decrementCounter", "rooms", "1"],
  ["beta.decrementCounter", "rooms", -1],
  ["beta.getCounterCount", "rooms"],
  ["beta.incrementCounter", "rooms", 99],
  ["beta.getCounterCount", "nope"],
  ["beta.setCounterCount", "rooms", 1],
  ["beta.setCounterCapacity", "rooms", 2 ** 60],
  ["beta.getCounterCapacity", "rooms"],
  ["beta.setCounterCapacity", "rooms", 10],
  ["beta.getCounterCapacity", "huge"],
  ["beta.appendListValue", "players", "bo"],
  ["beta.appendListValue", "players", "bo"],
  ["beta.getListValues", "players"],
  ["beta.getListLength", "players"],
  ["beta.listContains", "players", "bo"],
  ["beta.deleteListValue", "players", "bo"],
  ["beta.deleteListValue", "players", "bo"],
  ["beta.setListCapacity", "players", 3],
  ["beta.getListCapacity", "players"],
  ["alpha.setPlayerCapacity", 1],
  ["alpha.playerConnect", "ada"],
  ["alpha.playerConnect", "bo"],
  ["alpha.isPlayerConnected", "ada"],
  ["alpha.getConnectedPlayers"],
  ["alpha.getPlayerCount"],
  ["alpha.getPlayerCapacity"],
  ["alpha.playerDisconnect", "ada"],
  ["alpha.playerDisconnect", "ada"],
];

async function play(client) {
  const results = [];
  for (const [path, ...args] of SCRIPT) {
    const [method, part] = path.split(".").reverse();
    const outcome = await Promise.resolve((part ? client[part] : client)[method](...args)).then(
      (value) => ({ value }),
      ({ code, details, message, metadata }) => ({
        code,
        details,
        message,
        metadata: typeof metadata.getMap,
      }),
    );
    results.push({ path, args, ...outcome });
  }
  return results;
}

const methodsOf = (object) =>
  [...Object.getOwnPropertyNames(Object.getPrototypeOf(object)), ...Object.keys(object)]
    .filter((name) => typeof object[name] === "function" && !(name in {}))
    .sort();

describeEachSidecar("beside the official client", (launch) => {
  test("every call gives the same result", async () => {
    const sidecar = await launch();
    const [ours, theirs] = [construct(Compat, sidecar), construct(Official, sidecar)];
    await ours.connect();
    expect(await play(ours)).toEqual(await play(theirs));
  });

  test("the port and the methods are the same", async () => {
    const sidecar = await launch();
    const [ours, theirs] = [construct(Compat, sidecar), construct(Official, sidecar)];
    expect(ours.port).toBe(theirs.port);
    for (const pick of [(sdk) => sdk, (sdk) => sdk.beta, (sdk) => sdk.alpha]) {
      expect(methodsOf(pick(ours))).toEqual(methodsOf(pick(theirs)));
    }
  });

  test("reads and watches give the same GameServer", async () => {
    const sidecar = await launch();
    const clients = [construct(Compat, sidecar), construct(Official, sidecar)];
    await clients[0].connect();
    const heard = clients.map((client) => {
      const updates = [];
      client.watchGameServer(
        (gameServer) => updates.push(gameServer),
        () => {},
      );
      return updates;
    });
    await until(() => heard.every((updates) => updates.length === 1));
    await clients[0].setAnnotation("version", "1.2.3");
    await until(() => heard.every((updates) => updates.length === 2));
    const reads = await Promise.all(clients.map((client) => client.getGameServer()));
    expect(reads[0].objectMeta.annotationsMap).toEqual([["agones.dev/sdk-version", "1.2.3"]]);
    expect(JSON.stringify([reads[0], heard[0]])).toBe(JSON.stringify([reads[1], heard[1]]));
  });
});

test("calls work without connect, and the watch and pings survive a restart with no callbacks", async () => {
  const sidecar = await localSidecar();
  const sdk = construct(Compat, sidecar);
  const states = [];
  sdk.watchGameServer(({ status }) => states.push(status.state));
  await until(() => states.length === 1);
  await sidecar.stop();
  sdk.health();
  sidecar.allocate();
  await sidecar.start();
  await until(() => states.length === 2 && requests(sidecar, "Health").length === 1);
  expect(states).toEqual(["Scheduled", "Allocated"]);
});

test("close lets a pending call finish, and refuses later ones", async () => {
  const sidecar = await localSidecar();
  const sdk = construct(Compat, sidecar);
  await sdk.connect();
  const ending = sdk.shutdown();
  sdk.close();
  expect(await ending).toEqual({});
  expect((await failure(sdk.ready())).code).toBe(1);
});

describe("over HTTP", () => {
  async function open() {
    const sidecar = await localSidecar({ protocols: ["http"] });
    return { sidecar, sdk: construct(Compat, { env: { ...sidecar.env, AGONES_SDK_TRANSPORT: "http" } }) };
  }

  test.each([
    ["INVALID_ARGUMENT", 3, (sdk) => sdk.setLabel("a/b", "c")],
    ["NOT_FOUND", 2, (sdk) => sdk.beta.getListValues("nope")],
  ])("a failure caused by %s has the gRPC code %i", async (cause, code, call) => {
    const { sdk } = await open();
    expect(await failure(call(sdk))).toMatchObject({ code, cause: { code: cause } });
  });

  test("a failed ping gives its callback the gRPC code", async () => {
    const { sidecar, sdk } = await open();
    sidecar.fail("Health", { code: "INTERNAL" });
    expect(await new Promise((resolve) => sdk.health(resolve))).toMatchObject({ code: 13 });
  });

  test("a connect that times out names the address", async () => {
    const { sidecar, sdk } = await open();
    await sidecar.stop();
    expect(await failure(sdk.connect({ timeoutMs: 30 }))).toMatchObject({
      code: 4,
      details: expect.stringContaining("Tried HTTP"),
    });
  });
});
