import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringify } from "yaml";
import { runCommand } from "../support/measure.ts";

const CONFIG = "steps:\n  - uses: ports\n    require: [game]\n";
const OUTPUT = { name: "output", mountPath: "/agones-init" };
const INIT = {
  name: "agones-init",
  args: ["run", "--config", "/config/init.yaml"],
  volumeMounts: [OUTPUT, { name: "config", mountPath: "/config" }],
};

const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));

function gameServer(name: string, spec: object): object {
  return { apiVersion: "agones.dev/v1", kind: "GameServer", metadata: { name }, spec };
}

/** A GameServer that passes `check`, and its ConfigMap. */
function deployment(
  name: string,
  initContainers: object[] = [INIT],
  data: object = { "init.yaml": CONFIG },
): object[] {
  const volumes = [
    { name: "output", emptyDir: {} },
    { name: "config", configMap: { name, items: Object.keys(data).map((key) => ({ key, path: key })) } },
  ];
  const containers = [{ name: "game", image: "game", volumeMounts: [OUTPUT] }];
  const template = { spec: { initContainers, containers, volumes } };
  return [
    gameServer(name, { ports: [{ name: "game", containerPort: 7777 }], template }),
    { kind: "ConfigMap", metadata: { name }, data },
  ];
}

/** Each line is a loop that `check` has to tell from a wait for the game. */
function script(lines: number): object {
  const loops = times(lines, (index) => `until $STATUS ${index} | grep -q Ready; do sleep 1; done\n`);
  return { name: "script", command: ["sh", "-c", `agones-wait\n${loops.join("")}`] };
}

function templates(count: number): object {
  const files = times(count, (index) => ({ from: `${index}.liquid`, to: `${index}.cfg` }));
  const config = stringify({ steps: [{ uses: "render", files }] });
  return { "init.yaml": config, ...Object.fromEntries(files.map(({ from }) => [from, "text"])) };
}

function patchOf(name: string, containers: string[]): object {
  const initContainers = containers.map((container) => ({
    name: container,
    env: [{ name: "A", value: "b" }],
  }));
  return gameServer(name, { template: { spec: { initContainers } } });
}

/** Runs a command on a manifest, and on a patch if there is one. Each is a list of objects. */
async function runOn(command: string, ...files: object[][]): ReturnType<typeof runCommand> {
  const folder = mkdtempSync(join(tmpdir(), "agones-bench-"));
  try {
    const paths = files.map((objects, index) => {
      const path = join(folder, `${index}.yaml`);
      writeFileSync(
        path,
        objects.map((object) => stringify(object, { aliasDuplicateObjects: false })).join("---\n"),
      );
      return path;
    });
    return await runCommand(
      [command, ...paths.flatMap((path, index) => (index === 0 ? path : ["--patch", path]))],
      {},
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const servers = (count: number): object[] => times(count, (index) => deployment(`s${index}`)).flat();
const names = (count: number, prefix: string): string[] => times(count, (index) => `${prefix}${index}`);
const withContainers = (count: number): object[] =>
  deployment(
    "s",
    names(count, "c").map((name) => ({ ...INIT, name })),
  );

export const cases = [
  {
    name: "check: GameServers, each with a config",
    usual: 100,
    run: (size: number) => runOn("check", servers(size)),
  },
  {
    name: "check: containers in a Pod",
    usual: 100,
    run: (size: number) => runOn("check", withContainers(size)),
  },
  {
    name: "check: lines of a script",
    usual: 400,
    run: (size: number) => runOn("check", deployment("s", [script(size)])),
  },
  {
    name: "check: templates in a ConfigMap",
    usual: 200,
    run: (size: number) => runOn("check", deployment("s", [INIT], templates(size))),
  },
  {
    name: "patch: GameServers, all patched",
    usual: 100,
    run: (size: number) =>
      runOn(
        "patch",
        servers(size),
        names(size, "s").map((name) => patchOf(name, [INIT.name])),
      ),
  },
  {
    name: "patch: containers, all patched",
    usual: 100,
    run: (size: number) => runOn("patch", withContainers(size), [patchOf("s", names(size, "c"))]),
  },
  {
    name: "patch: lines of a script",
    usual: 400,
    run: (size: number) => runOn("patch", deployment("s", [script(size)]), [patchOf("s", ["script"])]),
  },
];
