import type { GameServer } from "#sdk";
import type { ProbeOptions } from "../config/monitor-options.ts";
import type { BaseContext } from "../core/contexts.ts";
import type { Origin } from "../options/origin.ts";
import { portsByName } from "../output/game-server-env.ts";
import type { GameServerResource } from "../services/kubernetes/index.ts";
import { InitError, messageOf } from "../support/errors.ts";
import { isMapping } from "../support/is-mapping.ts";
import { isRetryable } from "../support/retry.ts";
import { suggest } from "../support/suggest.ts";

/** A port's name, with the number that the game binds inside the Pod. */
export interface NamedPort {
  name: string;
  number: number;
}

/** `dev` sets this to the UID of its GameServer, whose ports nothing maps. It says nothing of any other. */
export const DEV_UID = "AGONES_INIT_DEV_UID";

const GIVE_THE_NUMBER = "give the number that the game binds, its containerPort, in place of the name";

/** For a stored value, which may be anything. */
export function asNamedPort(value: unknown): NamedPort | undefined {
  if (!isMapping(value)) return undefined;
  const { name, number } = value;
  const isPort = typeof number === "number" && Number.isInteger(number) && number > 0 && number < 65_536;
  return typeof name === "string" && isPort ? { name, number } : undefined;
}

/** The SDK gives only host ports, so this asks Kubernetes. The error says whether a retry can help. */
export async function lookUpPort(
  { name, type }: { name: string; type: ProbeOptions["type"] },
  gameServer: GameServer,
  tools: BaseContext,
  origin: Origin,
): Promise<NamedPort> {
  const names = Object.keys(portsByName(gameServer));
  const underDev = tools.containerEnv[DEV_UID] === gameServer.uid;
  const unknown = (known: string[]): Error =>
    origin.error(
      `the GameServer has no port "${name}" (${suggest(name, known)}); name one of its spec.ports`,
    );
  if ((underDev || names.length > 0) && !names.includes(name)) throw unknown(names);
  const unmapped = underDev && asNamedPort({ name, number: portsByName(gameServer)[name] });
  if (unmapped) return unmapped;

  let resource: GameServerResource | undefined;
  try {
    const { openKubernetes } = await import("../services/kubernetes/index.ts");
    const kubernetes = await openKubernetes(tools.containerEnv, { namespace: gameServer.namespace });
    resource = await kubernetes.findGameServer(tools, gameServer.name);
    if (!resource) throw new Error(`Kubernetes lists no GameServer "${gameServer.name}"`);
  } catch (cause) {
    tools.signal.throwIfAborted();
    const retryable = isRetryable(cause);
    throw new InitError(
      `${origin}: cannot look up the port "${name}" (${messageOf(cause)}); ${GIVE_THE_NUMBER}`,
      {
        code: retryable ? "FAILED" : "CONFIG",
        retryable,
        retryAfterMs: cause instanceof InitError ? cause.retryAfterMs : undefined,
        cause,
      },
    );
  }
  const ports = resource.spec?.ports ?? [];
  // Agones splits a TCPUDP port in two.
  const half = `${name}-${type === "a2s" ? "udp" : "tcp"}`;
  const port = ports.find((port) => port.name === name) ?? ports.find((port) => port.name === half);
  if (!port) throw unknown(ports.flatMap((port) => port.name ?? []));
  const found = asNamedPort({ name, number: port.containerPort || port.hostPort });
  if (!found) throw origin.error(`the port "${name}" has no containerPort; ${GIVE_THE_NUMBER}`);
  return found;
}
