import { randomBytes } from "node:crypto";
import { isIP } from "node:net";
import type { Answer, RecordedRequest } from "./http-server.ts";
import { type ProxyDouble, startProxyServer } from "./proxy-server.ts";

export interface SpectrumApp {
  id: string;
  protocol: string;
  dns: { type: string; name: string };
  origin_direct?: string[];
}

export interface CloudflareDouble extends ProxyDouble {
  /** The API's base URL. */
  apiUrl: string;
  zone: string;
  token: string;
  /** Tests may change it. */
  apps: SpectrumApp[];
}

const success = (result: unknown, more?: object): Answer => ({
  json: { success: true, errors: [], messages: [], result, ...more },
});

const failure = (status: number, code: number, message: string): Answer => ({
  status,
  json: { success: false, errors: [{ code, message }], messages: [], result: null },
});

function isDirectOrigin(origin: string): boolean {
  const [, v6, v4] = /^(?:tcp|udp):\/\/(?:\[(.+)\]|([^:]+)):\d+$/.exec(origin) ?? [];
  return v6 ? isIP(v6) === 6 : isIP(v4 ?? "") === 4;
}

/** The Spectrum applications of one zone. Each create adds one, even under a name that is taken. */
export async function startCloudflareDouble({ maxPageSize = 100 } = {}): Promise<CloudflareDouble> {
  const [zone, token] = [randomBytes(16).toString("hex"), randomBytes(30).toString("base64url")];
  const collection = `/client/v4/zones/${zone}/spectrum/apps`;
  const apps: SpectrumApp[] = [];

  function create(body: string): Answer {
    const app: SpectrumApp = { ...JSON.parse(body), id: randomBytes(16).toString("hex") };
    if (!app.origin_direct?.every(isDirectOrigin)) return failure(400, 11000, "invalid origin configuration");
    apps.push(app);
    return success(app);
  }

  function list(query: URLSearchParams): Answer {
    const page = Number(query.get("page") ?? 1);
    const size = Math.min(Number(query.get("per_page") ?? 20), maxPageSize);
    const result = apps.slice((page - 1) * size, page * size);
    return success(result, {
      result_info: { page, per_page: size, count: result.length, total_count: apps.length },
    });
  }

  function serve({ method, path, query, headers, body }: RecordedRequest): Answer {
    if (headers.authorization !== `Bearer ${token}`) return failure(403, 10000, "Authentication error");
    if (path === collection && method === "GET") return list(query);
    if (path === collection && method === "POST") return create(body);
    const index = apps.findIndex(({ id }) => path === `${collection}/${id}`);
    if (index === -1 || method !== "DELETE") return failure(404, 7003, "no such route or application");
    return success({ id: apps.splice(index, 1)[0]?.id });
  }

  const server = await startProxyServer(serve);
  return Object.assign(server, { apiUrl: `${server.url}/client/v4`, zone, token, apps });
}
