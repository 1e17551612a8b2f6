import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TLSSocket } from "node:tls";
import { type Identity, selfSigned, signedBy } from "./certificates.ts";
import {
  type Answer,
  type Handler,
  type HttpDouble,
  type RecordedRequest,
  startHttpServer,
} from "./http-server.ts";

// biome-ignore lint/suspicious/noExplicitAny: tests reach into resources freely
export type Resource = Record<string, any>;

export interface KubernetesDoubleOptions {
  /** Default: `default`. */
  namespace?: string;
  /** What the role allows on GameServers. Default: as Agones' stock role. */
  verbs?: string[];
  /** Caps `limit`, as an API server may. */
  pageSize?: number;
  /** A PEM certificate that is accepted in place of the token. */
  clientCertificate?: string;
  /** The CA that signs the server's certificate, and that clients are given. Default: a self-signed one. */
  authority?: Identity;
}

export interface KubernetesDouble extends HttpDouble {
  /** What a Pod has: the API server's address, and the folder of its service account. */
  env: Record<string, string>;
  /** The path of a kubeconfig with the same rights. */
  kubeconfig: string;
  ca: string;
  token: string;
  /** Tests may change it. */
  gameServers: Resource[];
  /** Adds a GameServer; `rest` holds its `spec` and `status`. */
  add(metadata: Resource, rest?: Resource): Resource;
  /** Asked first. With nothing returned, the request is served as usual. */
  intercept: Handler | undefined;
}

const ROUTE = /^\/apis\/agones\.dev\/v1\/namespaces\/([^/]+)\/gameservers(?:\/([^/]+))?$/;

const failure = (code: number, message: string): Answer => ({
  status: code,
  json: { kind: "Status", status: "Failure", message, code },
});

/** An API server over HTTPS that lists and merge-patches GameServers. */
export async function startKubernetesDouble(
  options: KubernetesDoubleOptions = {},
): Promise<KubernetesDouble> {
  const {
    namespace = "default",
    verbs = ["list", "watch", "patch"],
    pageSize = 500,
    clientCertificate,
    authority = selfSigned("cluster-ca"),
  } = options;
  const ca = authority.cert;
  const { cert, key } = signedBy(authority, "double.invalid");
  const token = randomUUID();
  const gameServers: Resource[] = [];

  function serve({ method, path, query, headers, body }: RecordedRequest): Answer {
    const [, asked, name] = ROUTE.exec(path) ?? [];
    const verb = method === "GET" && !name ? "list" : method.toLowerCase();
    if (asked !== namespace || !verbs.includes(verb))
      return failure(403, `forbidden: cannot ${verb} ${path}`);
    if (!name) return { json: page(gameServers, query, pageSize) };
    const found = gameServers.find(({ metadata }) => metadata.name === name);
    if (!found) return failure(404, `gameservers.agones.dev "${name}" not found`);
    if (verb !== "patch") return { json: found };
    if (headers["content-type"] !== "application/merge-patch+json")
      return failure(415, "unknown patch format");
    const patch = JSON.parse(body);
    const { uid = found.metadata.uid } = patch.metadata ?? {};
    if (uid !== found.metadata.uid) return failure(422, "metadata.uid: field is immutable");
    return { json: merge(found, patch) };
  }

  const server = await startHttpServer(
    async (request, response) => {
      const known =
        request.headers.authorization === `Bearer ${token}` || (response.socket as TLSSocket).authorized;
      if (!known) return failure(401, "Unauthorized");
      return (await double.intercept?.(request, response)) ?? serve(request);
    },
    { tls: { cert, key, ca: clientCertificate, requestCert: true, rejectUnauthorized: false } },
  );

  const folder = mkdtempSync(join(tmpdir(), "agones-ts-cluster-"));
  const kubeconfig = JSON.stringify({
    "current-context": "double",
    clusters: [{ name: "double", cluster: { server: server.url, "certificate-authority-data": btoa(ca) } }],
    users: [{ name: "double", user: { token } }],
    contexts: [{ name: "double", context: { cluster: "double", user: "double", namespace } }],
  });
  for (const [name, content] of Object.entries({ "ca.crt": ca, token, namespace, kubeconfig })) {
    writeFileSync(join(folder, name), content);
  }
  const double: KubernetesDouble = {
    ...server,
    env: {
      KUBERNETES_SERVICE_HOST: "127.0.0.1",
      KUBERNETES_SERVICE_PORT: String(server.port),
      AGONES_INIT_SERVICE_ACCOUNT_DIR: folder,
    },
    kubeconfig: join(folder, "kubeconfig"),
    ca,
    token,
    gameServers,
    intercept: undefined,
    add(metadata, rest) {
      const added = { kind: "GameServer", metadata: { namespace, uid: randomUUID(), ...metadata }, ...rest };
      gameServers.push(added);
      return added;
    },
    close: () => server.close().finally(() => rmSync(folder, { recursive: true, force: true })),
  };
  return double;
}

function page(all: Resource[], query: URLSearchParams, pageSize: number): Resource {
  const selector = query.get("fieldSelector");
  const chosen = all.filter(({ metadata }) => !selector || selector === `metadata.name=${metadata.name}`);
  const start = Number(query.get("continue"));
  const end = start + Math.min(Number(query.get("limit")) || Infinity, pageSize);
  const metadata = { continue: end < chosen.length ? String(end) : "" };
  return { kind: "GameServerList", metadata, items: chosen.slice(start, end) };
}

function merge(target: Resource, patch: Resource): Resource {
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete target[key];
    else
      target[key] =
        typeof value === "object" && !Array.isArray(value) ? merge(target[key] ?? {}, value) : value;
  }
  return target;
}
