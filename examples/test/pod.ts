import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "yaml";
import { startLocalSidecar } from "#sdk/testing";
import { readGameServerFile } from "../../packages/init-helpers/src/dev/game-server-file.ts";
import { startKubernetesDouble } from "../../test/doubles/kubernetes.ts";
import { closedAfterTest } from "../../test/support/clean-up.ts";
import { start, startInit } from "../../test/support/commands.ts";
import { repository, temporaryFolder } from "../../test/support/folders.ts";

/**
 * Acts as the kubelet for one Pod of an example's Fleet. `urls` replace the config's base URLs, and the game
 * binds `containerPort`, since the manifest's own may be taken here.
 */
export async function startPod(example, { urls, secrets = {}, hostPort, containerPort, PATH }) {
  const folder = join(repository, "examples", example);
  const read = (name) => readFileSync(join(folder, name), "utf8");
  const { spec } = parse(read("fleet.yaml")).spec.template;
  const pod = spec.template.spec;

  const volumes = Object.fromEntries(pod.volumes.map(({ name }) => [name, temporaryFolder()]));
  const [generated] = parse(read("kustomization.yaml")).configMapGenerator;
  const configVolume = volumes[pod.volumes.find(({ configMap }) => configMap?.name === generated.name).name];
  for (const name of generated.files) cpSync(join(folder, name), join(configVolume, name));
  const pending = [...urls];
  const config = read("init.yaml").replace(/apiUrl: \S+/g, () => `apiUrl: ${pending.shift()}`);
  if (pending.length > 0 || config.includes("undefined"))
    throw new Error("each apiUrl needs the URL of a mock");
  writeFileSync(join(configVolume, "init.yaml"), config);

  const declared = await readGameServerFile(join(folder, "fleet.yaml"));
  const kubernetes = closedAfterTest(await startKubernetesDouble());
  const resource = kubernetes.add(
    { name: declared.name, resourceVersion: "1", annotations: {} },
    { spec: { ...spec, ports: [{ ...spec.ports[0], hostPort, containerPort }] } },
  );
  const gameServer = { ...declared, uid: resource.metadata.uid, ports: [{ name: "game", port: hostPort }] };
  const sidecar = closedAfterTest(await startLocalSidecar({ gameServer, refuseUpdateList: true }));

  /** The container's mounts under a root of its own, and its variables. */
  function prepare(name) {
    const container = [...pod.initContainers, ...pod.containers].find((each) => each.name === name);
    const root = temporaryFolder();
    for (const { name: volume, mountPath, subPath = "" } of container.volumeMounts) {
      mkdirSync(dirname(root + mountPath), { recursive: true });
      symlinkSync(join(volumes[volume], subPath), root + mountPath);
    }
    const rooted = (text) => text.replace(/(?<![\w.])\/(config|agones-init)\b/g, `${root}$&`);
    const variables = (container.env ?? []).map(({ name, value, valueFrom }) => [
      name,
      value === undefined ? secrets[valueFrom.secretKeyRef.name][valueFrom.secretKeyRef.key] : rooted(value),
    ]);
    return { container, root, rooted, env: { ...Object.fromEntries(variables), ...(PATH && { PATH }) } };
  }

  return {
    sidecar,
    resource,
    startInitContainer(name) {
      const { container, rooted, env } = prepare(name);
      const args = [...container.args, "--output", "/agones-init"].map(rooted);
      return startInit(args, { env: { ...env, ...sidecar.env, ...kubernetes.env, HOSTNAME: declared.name } });
    },
    /** `entry` stands in for the image's entry.sh, and finds the container's files under $ROOT. */
    async runGame(entry) {
      const { container, root, rooted, env } = prepare("game");
      writeFileSync(join(root, "entry.sh"), `set -eu\n${entry}`);
      const [program, ...args] = (container.command ?? ["bash", "entry.sh"]).map(rooted);
      const { code, stdout, stderr } = await start(program, args, { cwd: root, env: { ...env, ROOT: root } })
        .ended;
      if (code !== 0) throw new Error(stderr);
      return { root, stdout };
    },
  };
}
