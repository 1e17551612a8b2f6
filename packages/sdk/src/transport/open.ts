import type { Endpoint } from "../endpoints.ts";
import { loadError } from "./failures.ts";
import { type HttpClientName, HttpTransport } from "./http/transport.ts";
import type { Transport } from "./transport.ts";

/** Loads the endpoint's transport. It does not connect until the first call. */
export async function openTransport(endpoint: Endpoint, httpClient?: HttpClientName): Promise<Transport> {
  if (endpoint.transport === "http") return new HttpTransport(endpoint, httpClient);
  const { GrpcTransport } = await import("./grpc/transport.ts").catch((cause) => {
    throw loadError(endpoint, cause);
  });
  return new GrpcTransport(endpoint);
}
