import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { startCloudflareDouble } from "../../../../test/doubles/cloudflare.ts";
import { startKubernetesDouble } from "../../../../test/doubles/kubernetes.ts";
import { startMcRouterDouble } from "../../../../test/doubles/mc-router.ts";
import { startQuilkinDouble } from "../../../../test/doubles/quilkin.ts";
import { closedAfterTest } from "../../../../test/support/clean-up.ts";
import { agonesInit } from "../../../../test/support/commands.ts";
import { repository } from "../../../../test/support/folders.ts";
import { proxy, reapInit, releaseInit } from "../../src/index.ts";
import { initHarness } from "../harness.ts";

export const failingStep = {
  name: "later",
  run() {
    throw new Error("a later step failed");
  },
};

/** Each starts a mock proxy. `origins` lists where its entries lead. */
const services = {
  async "mc-router"() {
    const double = await startMcRouterDouble();
    return { double, apiUrl: double.url, origins: () => [...double.routes.values()] };
  },
  async "cloudflare-spectrum"() {
    const double = await startCloudflareDouble({ maxPageSize: 2 });
    const env = { CF_ZONE_ID: double.zone, CF_API_TOKEN: double.token };
    const origins = () => double.apps.map((app) => app.origin_direct[0].replace("tcp://", ""));
    return { double, apiUrl: double.apiUrl, env, origins };
  },
  async "quilkin-http"() {
    const double = await startQuilkinDouble();
    return { double, apiUrl: double.url, origins: () => [...double.endpoints.keys()] };
  },
  async "quilkin-annotation"() {
    return {};
  },
};

export const LISTABLE = ["mc-router", "cloudflare-spectrum", "quilkin-http"];

/** The mock for a file of examples/proxies, and that file and its proxy step, pointed at the mock. */
export async function startProxy(example) {
  const service = await services[example]();
  if (service.double) closedAfterTest(service.double);
  const written = readFileSync(join(repository, "examples/proxies", `${example}.yaml`), "utf8");
  const text = written.replace(/apiUrl: \S+/, `apiUrl: ${service.apiUrl}`);
  const { uses, ...options } = parse(text).steps[0];
  const sent = (method) => service.double.requests.filter((request) => request.method === method);
  return { ...service, text, options, sent };
}

/** A cluster whose GameServers use one proxy. `changes` replace keys of the step. */
export async function startCluster(service, { changes, namespace = "default" } = {}) {
  const kubernetes = closedAfterTest(await startKubernetesDouble({ namespace }));
  const options = { ...service.options, ...changes };
  const config = changes ? JSON.stringify({ steps: [{ uses: "proxy", ...options }] }) : service.text;
  const env = { ...kubernetes.env, ...service.env };

  async function addServer(name, port, fields = {}) {
    const resource = kubernetes.add({ name, resourceVersion: "1", annotations: { ...fields.annotations } });
    const { uid } = resource.metadata;
    const gameServer = {
      name,
      namespace,
      uid,
      address: "192.0.2.7",
      ports: [{ name: "game", port }],
      ...fields,
    };
    const pod = await initHarness({
      gameServer,
      env: { ...env, HOSTNAME: name },
      files: { "init.yaml": config },
    });
    const command = (verb, more) => pod.command([verb, "--config", "init.yaml", "--output", "out"], more);
    return {
      ...pod,
      resource,
      command,
      register: async (...later) => (await pod.run([proxy(options), ...later])).steps.proxy,
      release: () => releaseInit({ steps: [proxy(options)], output: pod.output, env: pod.env, log() {} }),
      die: () => kubernetes.gameServers.splice(kubernetes.gameServers.indexOf(resource), 1),
      async releaseWithoutSidecar(more) {
        await pod.sidecar.stop();
        return command("release", more);
      },
      writeState: (state) => writeFileSync(join(pod.output, "agones.json"), JSON.stringify(state)),
    };
  }

  return {
    kubernetes,
    addServer,
    async addRegistered(...args) {
      const server = await addServer(...args);
      return { ...server, result: await server.register() };
    },
    /** Reaps through the library, and gives the lines that it reports. */
    async reapLines(more) {
      const lines = [];
      await reapInit({ steps: [proxy(options)], env, log() {}, report: (line) => lines.push(line), ...more });
      return lines;
    },
    reap: (...flags) => agonesInit(["reap", "--config", "-", ...flags], { env, input: config }),
  };
}
