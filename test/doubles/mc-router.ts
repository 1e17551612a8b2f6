import type { Answer, RecordedRequest } from "./http-server.ts";
import { type ProxyDouble, startProxyServer } from "./proxy-server.ts";

export interface McRouterDouble extends ProxyDouble {
  /** Backends by server address, which is kept in lower case. Tests may change it. */
  routes: Map<string, string>;
}

/** mc-router's REST API. */
export async function startMcRouterDouble(): Promise<McRouterDouble> {
  const routes = new Map<string, string>();

  function serve({ method, path, body }: RecordedRequest): Answer {
    const one = /^\/routes\/([^/]+)$/.exec(decodeURIComponent(path))?.[1];
    if (one && method === "DELETE") return { status: routes.delete(one.toLowerCase()) ? 200 : 404 };
    if (path !== "/routes") return { status: one ? 405 : 404 };
    if (method === "GET") {
      return {
        json: Object.fromEntries(
          [...routes].map(([name, backend]) => [name, { backend, scalingTarget: "" }]),
        ),
      };
    }
    if (method !== "POST") return { status: 405 };
    const { serverAddress = "", backend = "" } = JSON.parse(body);
    routes.set(serverAddress.toLowerCase(), backend);
    return { status: 201 };
  }

  return Object.assign(await startProxyServer(serve), { routes });
}
