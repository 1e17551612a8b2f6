import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { selfSigned } from "../../../../test/doubles/certificates.ts";
import { startKubernetesDouble } from "../../../../test/doubles/kubernetes.ts";
import { closedAfterTest } from "../../../../test/support/clean-up.ts";
import { temporaryFolder } from "../../../../test/support/folders.ts";
import { clusterIdOf } from "../../src/services/kubernetes/cluster-id.ts";
import { openKubernetes } from "../../src/services/kubernetes/index.ts";
import { podClusterId } from "../../src/services/kubernetes/service-account.ts";

const context = {
  signal: new AbortController().signal,
  containerEnv: {},
  visibleEnv: () => ({}),
  markSecret() {},
};

async function start(options) {
  const api = closedAfterTest(await startKubernetesDouble({ namespace: "games", ...options }));
  for (const name of ["a", "b", "c"]) api.add({ name }, { spec: { ports: [{ containerPort: 7777 }] } });
  return api;
}

/** Opens a kubeconfig for `api`, in a folder that also holds `files`. */
function withKubeconfig(api, { user = { token: api.token }, cluster, files, ...options } = {}) {
  const config = stringify({
    "current-context": "main",
    contexts: [{ name: "main", context: { cluster: "c", user: "u", namespace: "games" } }],
    clusters: [
      { name: "c", cluster: { server: `${api.url}/`, "certificate-authority": "ca.pem", ...cluster } },
    ],
    users: [{ name: "u", user }],
  });
  const folder = temporaryFolder({ config, "ca.pem": api.ca, ...files });
  return openKubernetes({}, { kubeconfig: join(folder, "config"), ...options });
}

const names = async (client) =>
  (await (await client).listGameServers(context)).map(({ name }) => name).join("");

describe("in a Pod", () => {
  test("lists every page, never from a cache", async () => {
    const api = await start({ pageSize: 2 });
    const client = await openKubernetes(api.env);
    expect([client.namespace, await names(client)]).toEqual(["games", "abc"]);
    expect(api.requests.filter(({ query }) => query.has("resourceVersion"))).toEqual([]);
  });

  test("finds a GameServer with the stock role", async () => {
    const api = await start();
    const client = await openKubernetes(api.env);
    expect(await client.findGameServer(context, "c")).toEqual(api.gameServers[2]);
    expect(await client.findGameServer(context, "d")).toBeUndefined();
  });

  test("patches a GameServer", async () => {
    const api = await start();
    const client = await openKubernetes(api.env);
    await client.patchGameServer(context, "b", { metadata: { annotations: { "a/b": "c" } } });
    expect(api.gameServers[1].metadata.annotations).toEqual({ "a/b": "c" });
  });

  test("refuses to patch an empty name", async () => {
    const client = await openKubernetes((await start()).env);
    await expect(client.patchGameServer(context, "", {})).rejects.toThrow("not a valid GameServer name");
  });

  test("reads a rotated token", async () => {
    const api = await start();
    const path = join(api.env.AGONES_INIT_SERVICE_ACCOUNT_DIR, "token");
    writeFileSync(path, "stale");
    const client = await openKubernetes(api.env);
    await expect(names(client)).rejects.toThrow("the credentials of the service account were refused");
    writeFileSync(path, `${api.token}\n`);
    expect(await names(client)).toBe("abc");
  });

  test.each([
    { kind: "Status", metadata: {}, items: [] },
    { kind: "GameServerList", metadata: {} },
    { kind: "GameServerList", items: [] },
    { kind: "GameServerList", metadata: {}, items: [{ metadata: { name: "no-uid" } }] },
    { kind: "GameServerList", metadata: { continue: "for ever" }, items: [] },
  ])("does not accept %j as a list", async (json) => {
    const api = await start();
    api.intercept = () => ({ json });
    await expect(names(openKubernetes(api.env))).rejects.toThrow("not a complete list");
  });

  test("the service account counts only in a Pod, and the home folder only if asked", async () => {
    const api = await start();
    const HOME = temporaryFolder({ ".kube/config": readFileSync(api.kubeconfig) });
    const env = { ...api.env, KUBERNETES_SERVICE_HOST: "", HOME };
    expect(podClusterId(env)).toBeUndefined();
    await expect(openKubernetes(env)).rejects.toThrow("no access to Kubernetes");
    expect(await names(openKubernetes(env, { useHomeKubeconfig: true }))).toBe("abc");
    const misspelt = { ...env, KUBECONFIG: join(HOME, "typo") };
    await expect(openKubernetes(misspelt, { useHomeKubeconfig: true })).rejects.toThrow("typo");
  });
});

describe("a kubeconfig", () => {
  const me = selfSigned("me");
  test.each([
    ["a token file", { user: { tokenFile: "token" } }],
    ["a client certificate", { user: { "client-certificate-data": btoa(me.cert), "client-key": "key.pem" } }],
    ["a name for the server", { cluster: { "tls-server-name": "double.invalid" } }],
  ])("takes %s", async (_, options) => {
    const api = await start({ clientCertificate: me.cert });
    const files = { token: `${api.token}\r\n`, "key.pem": me.key };
    expect(await names(withKubeconfig(api, { files, ...options }))).toBe("abc");
  });

  test("trusts no other certificate", async () => {
    const api = await start();
    const files = { "ca.pem": selfSigned().cert };
    await expect(names(withKubeconfig(api, { files }))).rejects.toMatchObject({
      retryable: false,
      message: expect.stringContaining("not trusted"),
    });
    expect(api.requests).toEqual([]);
  });

  test("trusts any certificate when told not to check", async () => {
    const api = await start();
    const files = { "ca.pem": selfSigned().cert };
    expect(await names(withKubeconfig(api, { files, cluster: { "insecure-skip-tls-verify": true } }))).toBe(
      "abc",
    );
  });

  test("runs an exec plugin once for many pages", async () => {
    const api = await start({ pageSize: 1 });
    const runs = join(temporaryFolder(), "runs");
    const script = `fs.appendFileSync(process.argv[1], process.env.KUBERNETES_EXEC_INFO);
      console.log(JSON.stringify({ status: { token: process.env.TOKEN } }))`;
    const env = [{ name: "TOKEN", value: api.token }];
    const exec = { apiVersion: "v", command: process.execPath, args: ["-e", script, runs], env };
    expect(await names(withKubeconfig(api, { user: { exec } }))).toBe("abc");
    const told = { apiVersion: "v", kind: "ExecCredential", spec: { interactive: false } };
    expect(JSON.parse(readFileSync(runs, "utf8"))).toEqual(told);
  });

  test("follows merge keys", async () => {
    const api = await start();
    const config = `x: &shared { server: "${api.url}", insecure-skip-tls-verify: True }
current-context: main
contexts: [{ name: main, context: { cluster: c, user: u, namespace: games } }]
clusters: [{ name: c, cluster: { <<: *shared } }]
users: [{ name: u, user: { token: "${api.token}" } }]`;
    expect(await names(withKubeconfig(api, { files: { config } }))).toBe("abc");
  });

  test("merges the files of KUBECONFIG, the first winning", async () => {
    const api = await start();
    const contexts = [{ name: "double", context: { cluster: "double", user: "double", namespace: "first" } }];
    const first = join(temporaryFolder({ first: stringify({ contexts }) }), "first");
    const client = await openKubernetes({ KUBECONFIG: `${first}.missing:${first}:${api.kubeconfig}` });
    expect([client.namespace, client.server]).toEqual(["first", api.url]);
  });

  const shell = (script) => ({ user: { exec: { command: "/bin/sh", args: ["-c", script] } } });
  test.each([
    [{ user: { "auth-provider": { name: "oidc" } } }, /"auth-provider", which is not supported; use a token/],
    [{ user: { token: "t", as: "admin" } }, /"as", which is not supported/],
    [{ user: { "client-certificate": "ca.pem" } }, /needs both/],
    [{ user: { exec: { command: "./absent", installHint: "get it here" } } }, /not found; get it here/],
    [shell("echo log in first >&2; exit 3"), /failed \(3\): log in first/],
    [
      shell("echo hush"),
      /^the exec plugin "\/bin\/sh" printed no ExecCredential with a token or a certificate$/,
    ],
    [{ cluster: { server: "" } }, /needs a server/],
    [{ cluster: { "certificate-authority-data": "DATA+OMITTED" } }, /is not PEM in base64/],
    [{ context: "mian" }, /no context is named "mian"; did you mean "main"/],
    [{ namespace: "../x" }, /is not a valid namespace/],
    [{ files: { config: "- a" } }, /is not a valid kubeconfig/],
    [{ files: { config: "" } }, /no current-context/],
  ])("explains %j", async (options, message) => {
    await expect(names(withKubeconfig(await start(), options))).rejects.toThrow(message);
  });
});

describe("the cluster's id", () => {
  const [one, two] = [selfSigned(), selfSigned()];
  const id = (...certificates) => clusterIdOf(certificates.join(""), "ca.crt");

  test("ignores layout, order, repeats and renewal on the same key", () => {
    const renewed = selfSigned("renewed", one.keys).cert;
    const untidy = `# root\r\n${two.cert.replaceAll("\n", " \r\n")}\n\n`;
    expect(id(untidy, renewed, one.cert.trim())).toBe(id(one.cert, two.cert));
  });

  test("differs for clusters that have only a root in common", () => {
    expect(new Set([id(one.cert), id(one.cert, two.cert), id(one.cert, selfSigned().cert)]).size).toBe(3);
  });

  test("needs a certificate", () => {
    expect(() => id("")).toThrow("ca.crt holds no PEM certificate");
    expect(() => id(one.cert.replace(/\n.{8}/, "\n"))).toThrow("damaged certificate");
  });

  test("is the Pods' under a kubeconfig, from the bundle that they mount where it can be read", async () => {
    const api = await start();
    const clusterId = async (options) => (await withKubeconfig(api, options)).clusterId(context);
    const noCa = { cluster: { "certificate-authority": "", "insecure-skip-tls-verify": true } };
    expect(await clusterId()).toBe(podClusterId(api.env));
    await expect(clusterId(noCa)).rejects.toThrow("cannot tell which cluster");
    api.intercept = () => ({ json: { data: { "ca.crt": one.cert } } });
    expect([await clusterId(), await clusterId(noCa)]).toEqual([id(one.cert), id(one.cert)]);
  });
});
