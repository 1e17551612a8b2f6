// Files as a release wrote them. Add a case for each new format, and never change an old one.

import { env } from "../src/index.ts";
import { readExportedEnv, readState } from "../src/output/state-file.ts";
import { initHarness } from "./harness.ts";

const STATE_1 = {
  version: 1,
  gameServer: {
    name: "arena",
    namespace: "default",
    uid: "1f615e8a-481e-4348-9413-f5cb83bc5132",
    resourceVersion: "256",
    generation: 13,
    creationTimestamp: 1798194482,
    deletionTimestamp: 0,
    labels: { mode: "deathmatch" },
    annotations: {},
    state: "Scheduled",
    address: "192.0.2.7",
    addresses: [{ type: "ExternalIP", address: "192.0.2.7" }],
    ports: [{ name: "game", port: 7284 }],
    counters: { huge: { count: 0, capacity: "9223372036854775807" } },
    lists: { players: { capacity: 3, values: ["ada"] } },
    health: { disabled: false, periodSeconds: 5, failureThreshold: 3, initialDelaySeconds: 5 },
  },
  ports: { game: 7284 },
  steps: { env: { names: ["PW", "MOTD"], ok: true } },
};

const ENV_1 = `# agones.env, format 1
PW='Zx81kQpL0aT5'
export PW='Zx81kQpL0aT5'
MOTD='it'\\''s
late'
export MOTD='it'\\''s
late'
`;

const withOutput = (state) =>
  initHarness({
    gameServer: { uid: STATE_1.gameServer.uid },
    files: { "out/agones.json": JSON.stringify(state), "out/agones.env": ENV_1 },
  });

test("agones.json and agones.env in format 1 open whole, and a rerun keeps their random value", async () => {
  const { output, run } = await withOutput(STATE_1);
  expect(readState(output)).toEqual(STATE_1);
  expect(Object.fromEntries(readExportedEnv(output))).toEqual({ PW: "Zx81kQpL0aT5", MOTD: "it's\nlate" });
  expect((await run([env({ vars: { PW: { random: 12 } } })])).env.PW).toBe("Zx81kQpL0aT5");
});

test("a later format is refused by name", async () => {
  const { output } = await withOutput({ ...STATE_1, version: 2 });
  expect(() => readState(output)).toThrow("is not in format 1");
});
