import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "../../../../test/support/until.ts";
import { LAST_ALLOCATED, logged, monitorHarness, RECORD, sideBySide, stop } from "./harness.ts";

const appendArguments = ["sh", "-c", 'printf "%s\\n" "$*" >> runs', "sh"];

async function ready(onAllocation, options) {
  const h = await monitorHarness({ monitor: { onAllocation }, ...options });
  if (options?.steps) expect((await h.init()).code).toBe(0);
  const run = h.monitor({ env: options?.monitorEnv });
  await h.reaches("Ready");
  const runs = () => (existsSync(join(h.folder, "runs")) ? readFileSync(join(h.folder, "runs"), "utf8") : "");
  const handled = () =>
    until(() => {
      const { annotations } = h.sidecar.gameServer;
      return JSON.parse(annotations[RECORD]).allocation === annotations[LAST_ALLOCATED];
    });
  return { ...h, run, runs, handled };
}

test("onAllocation runs once for each allocation", () =>
  sideBySide({
    "each allocation updates agones.json, renders the files and runs the command, once": async () => {
      const h = await ready(
        {
          files: [{ from: "match.liquid", to: "match.cfg" }],
          command: [...appendArguments, "{{ gameServer.annotations.title }}", "{{ env.MODE }}"],
        },
        {
          steps: [{ uses: "ports" }, { uses: "env", vars: { MODE: "duel" } }],
          files: { "match.liquid": "{{ gameServer.annotations.title }} at {{ steps.ports.address }}" },
        },
      );
      h.sidecar.allocate({ annotations: { title: "$(id); {{ env.HOME }}" } });
      h.sidecar.allocate({ annotations: { title: "duel two" } });
      h.sidecar.update({ labels: { unrelated: "change" } });
      await h.handled();
      expect(h.runs()).toBe("$(id); {{ env.HOME }} duel\nduel two duel\n");
      expect(h.read("match.cfg")).toBe("duel two at 127.0.0.1");
      expect(h.state()).toMatchObject({
        gameServer: { state: "Allocated", annotations: { title: "duel two" } },
        steps: { ports: { ok: true } },
      });

      await stop(h.run);
      const second = h.monitor();
      await logged(second, /the game is up/);
      h.sidecar.allocate({ annotations: { title: "third" } });
      await h.handled();
      expect(h.runs().split("\n").slice(2)).toEqual(["third duel", ""]);
    },
    "a command that the monitor's end cut short runs again": async () => {
      const h = await ready({
        command: ["sh", "-c", "trap 'echo last words; exit 1' TERM; sleep 30 & echo started >> runs; wait"],
      });
      h.sidecar.allocate();
      await until(h.runs);
      expect((await stop(h.run, "SIGTERM")).code).toBe(143);
      // The release, which follows the first line, does not wait for the command.
      expect(h.run.messages).toMatch(/stopped by SIGTERM\nlast words/);
      const second = h.monitor();
      await until(() => h.runs() === "started\nstarted\n");
      await stop(second, "SIGTERM");
    },
    "a slow command stalls no ping, and ends at its timeout": async () => {
      const h = await ready({ command: ["sleep", "30"], timeout: "1500ms" });
      h.sidecar.allocate();
      const pings = h.count("Health");
      await h.handled();
      expect(h.count("Health")).toBeGreaterThan(pings);
      await logged(h.run, /onAllocation failed, and is not repeated: "sleep" timed out after 1.5s/);
    },
  }));

test("an output folder that is absent is not made, and a failed template ends nothing", async () => {
  const h = await ready({ command: [...appendArguments, "{{ gameServer.labels.map }}"] });
  h.sidecar.allocate();
  await logged(h.run, /onAllocation failed.*"gameServer.labels.map" has no value/);
  h.sidecar.allocate({ labels: { map: "nuke" } });
  await h.handled();
  expect([h.runs(), existsSync(h.output)]).toEqual(["nuke\n", false]);
});

test("secrets that run exported stay masked, and plain values stay readable", async () => {
  const hand = 'printf "token=made-by-a-program\\nregion=north-west\\n" > "$AGONES_INIT_RESULT"';
  const h = await ready(
    {
      command: [
        "sh",
        "-c",
        'echo "$RCON|$1|$2|$3|$MAP|$GAMESERVER_NAME"; exit 3',
        "sh",
        "{{ env.PASSWORD }}",
        "{{ env.TOKEN }}",
        "{{ env.MAP }}",
      ],
      env: { RCON: "{{ env.RANDOM_ONE }}" },
    },
    {
      steps: [
        { uses: "exec", command: ["sh", "-c", hand], secretValues: ["token"] },
        {
          uses: "env",
          vars: {
            PASSWORD: { env: "GIVEN" },
            RANDOM_ONE: { random: 24 },
            TOKEN: "{{ steps.exec.token }}",
            REGION: "{{ steps.exec.region }}",
            MAP: "dust2",
          },
        },
      ],
      env: { GIVEN: "only-run-has-this" },
      monitorEnv: { GIVEN: undefined },
    },
  );
  h.sidecar.allocate({ annotations: { note: "dust2 only-run-has-this made-by-a-program" } });
  await logged(h.run, /exited with code 3/);
  expect(h.run.messages).toContain("\n[redacted]|[redacted]|[redacted]|dust2||local\n");
  expect(h.state().gameServer.annotations.note).toBe("dust2 only-run-has-this made-by-a-program");
  expect(h.state().steps.exec).toMatchObject({ token: "[redacted]", region: "north-west" });
});
