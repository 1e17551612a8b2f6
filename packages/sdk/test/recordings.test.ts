// The fixtures are captures of Agones 1.61's sidecar, in a cluster and in local mode.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client, credentials } from "@grpc/grpc-js";
import { request as httpRequest } from "undici";
import { closedAfterTest } from "../../../test/support/clean-up.ts";
import { until } from "../../../test/support/until.ts";
import { fromWire } from "../src/wire/game-server.ts";
import { GameServer } from "../src/wire/generated/messages.ts";
import { fromJson } from "../src/wire/json.ts";
import { decodeProtobuf } from "../src/wire/protobuf.ts";
import { connectTo, failure, localSidecar, scriptedGateway } from "./support/sidecars.ts";

const read = (path) => readFileSync(join(__dirname, "fixtures", path), "utf8");
const records = (path) =>
  read(path)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const recordedGameServer = ({ response }) => fromWire(fromJson(GameServer, JSON.parse(response.body)));

/** Leaves out what differs between any two runs, and Kubernetes' long account of its naming rules. */
function comparable(value) {
  return JSON.parse(JSON.stringify(value), (key, item) => {
    if (["resource_version", "generation", "agones.dev/last-allocated"].includes(key)) return typeof item;
    return typeof item === "string" ? item.replace(/^(invalid (label|annotation) .*?"): .*/, "$1") : item;
  });
}

function grpcCaller({ grpcPort }) {
  const client = closedAfterTest(new Client(`127.0.0.1:${grpcPort}`, credentials.createInsecure()));
  const asIs = (bytes) => bytes;
  return ({ path, messageHex }) =>
    new Promise((resolve) => {
      client.makeUnaryRequest(path, asIs, asIs, Buffer.from(messageHex, "hex"), (error, reply) =>
        resolve({
          grpcStatus: error?.code ?? 0,
          grpcMessage: error?.details ?? "",
          messageHex: reply?.toString("hex") ?? "",
        }),
      );
    });
}

test("the local sidecar answers a cluster's recorded run as the real one did", async () => {
  const [before, scheduled, ...rest] = records("cluster/http.jsonl");
  const sidecar = await localSidecar({
    gameServer: recordedGameServer(before),
    writeDelayMs: Infinity,
    refuseUpdateList: true,
  });
  const replay = async ({ note, request: { method, path, body }, response }) => {
    if (/after the writes|also holds/.test(note)) sidecar.flush();
    const url = `http://127.0.0.1:${sidecar.httpPort}${path}`;
    const reply = await httpRequest(url, { method, body: body && JSON.stringify(body), reset: true });
    const shape = (status, text) => ({ note, status, body: comparable(JSON.parse(text || "null")) });
    expect(shape(reply.statusCode, await reply.body.text())).toEqual(shape(response.status, response.body));
  };

  await replay(before);
  sidecar.update(recordedGameServer(scheduled));
  for (const record of [scheduled, ...rest.slice(0, -1)]) await replay(record);

  const call = grpcCaller(sidecar);
  for (const { note, request, response } of records("cluster/grpc.jsonl")) {
    // Maps have no fixed order on the wire, so a GameServer is compared decoded.
    const shape = ({ messageHex, ...status }) => {
      const message =
        note === "GameServer" ? decodeProtobuf(GameServer, Buffer.from(messageHex, "hex")) : messageHex;
      return comparable({ note, ...status, message });
    };
    expect(shape(await call(request))).toEqual(shape(response));
  }
  await replay(rest.at(-1));
});

describe.each(["cluster", "local"])("the client, on the %s recording", (mode) => {
  const http = records(`${mode}/http.jsonl`);
  const gateway = (answer) =>
    scriptedGateway(({ url }, response) =>
      url === "/gameserver" ? response.end(http[0].response.body) : answer(response),
    ).then(connectTo);

  test("decodes the same GameServer from both protocols", () => {
    const bytes = Buffer.from(records(`${mode}/grpc.jsonl`)[0].response.messageHex, "hex");
    const overHttp = recordedGameServer(http.find(({ note }) => note.includes("also holds")));
    expect(fromWire(decodeProtobuf(GameServer, bytes))).toEqual(overHttp);
    expect(overHttp.counters.huge.capacity).toBe("9223372036854775807");
  });

  test.each([
    ["unknown counter", "NOT_FOUND"],
    ["unknown list", "NOT_FOUND"],
    ["remove an absent value", "NOT_FOUND"],
    ["increment past capacity", "OUT_OF_RANGE"],
    ["decrement below zero", "OUT_OF_RANGE"],
    ["add to a full list", "OUT_OF_RANGE"],
    ["add a duplicate", "ALREADY_EXISTS"],
    ["player count, PlayerTracking off", "FAILED_PRECONDITION"],
    ["unknown route", "UNIMPLEMENTED"],
  ])("reads %s as %s", async (note, code) => {
    const { status, body } = http.find((record) => record.note === note).response;
    const sdk = await gateway((response) => response.writeHead(status).end(body));
    expect((await failure(sdk.beta.getCounterCount("any"))).code).toBe(code);
  });

  test("follows the watch", async () => {
    const sdk = await gateway((response) => response.write(read(`${mode}/watch.ndjson`)));
    const expected = records(`${mode}/watch.ndjson`).flatMap(({ result }) => result?.status.state ?? []);
    const states = [];
    sdk.watchGameServer(({ state }) => states.push(state));
    await until(() => states.length >= expected.length);
    expect(states.slice(0, expected.length)).toEqual(expected);
  });
});
