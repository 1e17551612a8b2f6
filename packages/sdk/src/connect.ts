import type { AgonesClient } from "./api.ts";
import { createClient } from "./client/client.ts";
import { connectFailure, connectScope, ReadinessProbe } from "./client/readiness.ts";
import { Scope } from "./client/scope.ts";
import { callTimeoutOf, Session } from "./client/session.ts";
import { watchModeOf } from "./client/watch-hub.ts";
import { locateSidecar, type SidecarOptions } from "./endpoints.ts";
import { invalidArgument, quote } from "./errors.ts";

export interface ConnectOptions extends SidecarOptions {
  /** How long to wait for the sidecar; may be `Infinity`. Default: 60 s. */
  timeoutMs?: number;
  /** The default deadline for each call on the client; may be `Infinity`. Default: 10 s. */
  callTimeoutMs?: number;
  /** Aborts connecting. It has no effect on the client afterwards. */
  signal?: AbortSignal;
  /**
   * The library that sends HTTP writes. `node` means `node:http`, which starts faster and uses
   * less memory than `undici`. Default: `node`.
   */
  httpClient?: "undici" | "node";
  /**
   * How watches and confirmations follow the GameServer. The sidecar never frees a stream, so choose `poll` in a
   * short program that is started many times. Default: `stream`.
   */
  watch?: "stream" | "poll";
}

/**
 * Waits until the sidecar answers GetGameServer, and returns a client for it.
 * @throws AgonesError `INVALID_ARGUMENT` for an invalid option or variable, `DEADLINE_EXCEEDED` at the
 * timeout, and `CANCELLED` on the signal.
 */
export async function connect(options: ConnectOptions = {}): Promise<AgonesClient> {
  const { endpoints, usesDefaultPort } = locateSidecar(options);
  const callTimeoutMs = callTimeoutOf(options);
  const watchMode = watchModeOf(options);
  const { httpClient = "node" } = options;
  if (httpClient !== "undici" && httpClient !== "node") {
    throw invalidArgument(`option httpClient must be undici or node, but is ${quote(httpClient)}`);
  }
  const scope = connectScope(new Scope(), options);
  const probes = endpoints.map((endpoint) => new ReadinessProbe(endpoint, scope));
  try {
    const preferred = probes[0] as ReadinessProbe;
    const answers = probes.map((probe) =>
      probe === preferred ? probe.wait(httpClient) : probe.waitAsFallback(preferred),
    );
    const { transport, gameServer } = await Promise.race(answers);
    return createClient(new Session(transport, callTimeoutMs, gameServer, watchMode));
  } catch (error) {
    throw connectFailure(error, probes, usesDefaultPort);
  } finally {
    scope.end();
  }
}
