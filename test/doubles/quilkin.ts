import type { Answer, RecordedRequest } from "./http-server.ts";
import { type ProxyDouble, startProxyServer } from "./proxy-server.ts";

export interface QuilkinMetadata {
  "quilkin.dev": { tokens: string[] };
  [key: string]: unknown;
}

export interface QuilkinDouble extends ProxyDouble {
  /** By address. Tests may change it. */
  endpoints: Map<string, QuilkinMetadata>;
}

const isBase64 = (token: string): boolean => Buffer.from(token, "base64").toString("base64") === token;

/** As Quilkin spells it. */
function parseAddress(text: string): string | undefined {
  const url = URL.canParse(`udp://${text}`) ? new URL(`udp://${text}`) : undefined;
  return url?.port ? url.host : undefined;
}

/** The tokens that Quilkin's Agones provider takes from a GameServer's annotations. */
export function annotatedTokens(annotations: Record<string, string> = {}): string[] {
  return annotations["quilkin.dev/tokens"]?.split(",").filter(isBase64) ?? [];
}

/** Quilkin's HTTP provider. */
export async function startQuilkinDouble(): Promise<QuilkinDouble> {
  const endpoints = new Map<string, QuilkinMetadata>();

  function upsert(body: string): Answer {
    const { address: written, metadata, ...unknown } = JSON.parse(body);
    const stored: QuilkinMetadata = { "quilkin.dev": { tokens: [] }, ...metadata };
    const address = parseAddress(written);
    if (!address || Object.keys(unknown).length > 0 || !stored["quilkin.dev"].tokens.every(isBase64)) {
      return { status: 422, body: "the body is no endpoint" };
    }
    endpoints.set(address, stored);
    return {};
  }

  function serve({ method, path, headers, body }: RecordedRequest): Answer {
    const one = /^\/endpoints\/([^/]+)$/.exec(path)?.[1];
    if (one && method === "DELETE") {
      const address = parseAddress(decodeURIComponent(one));
      if (address) endpoints.delete(address);
      return { status: address ? 200 : 400 };
    }
    if (path !== "/endpoints") return { status: 404 };
    if (method === "GET")
      return { json: [...endpoints].map(([address, metadata]) => ({ address, metadata })) };
    if (method === "POST")
      return headers["content-type"] === "application/json" ? upsert(body) : { status: 415 };
    if (method === "DELETE") endpoints.clear();
    return { status: method === "DELETE" ? 200 : 405 };
  }

  return Object.assign(await startProxyServer(serve), { endpoints });
}
