// The origin is the game server as the proxy dials it.
import { isIP } from "node:net";
import type { GameServer } from "#sdk";
import type { StepContext } from "../../core/contexts.ts";
import type { Template } from "../../options/values.ts";
import { abandonOnAbort } from "../../support/deadline.ts";
import { codeOf, InitError } from "../../support/errors.ts";
import { suggest } from "../../support/suggest.ts";
import { type HostPort, hostPort } from "./host-port.ts";
import type { Options } from "./options.ts";

const DNS_NAME = /^(?=.*[a-z])[a-z0-9][\w.-]{0,252}$/i;

/** For each type of name in `status.addresses`, the type of the same interface's IP address. */
const IP_TYPES = new Map([
  ["ExternalDNS", "ExternalIP"],
  ["InternalDNS", "InternalIP"],
  ["Hostname", "InternalIP"],
]);

export async function chooseOrigin(options: Options, context: StepContext): Promise<HostPort> {
  const { gameServer } = context;
  const port = choosePort(options.port, context);
  if (options.provider === "quilkin-annotation") {
    if (port === choosePort(undefined, context)) return hostPort(gameServer.address, port);
    throw new InitError(
      `Quilkin routes only to a GameServer's first port, "${gameServer.ports[0]?.name}"; move "${options.port}" to the top of spec.ports`,
    );
  }
  const host = await chooseHost(options.address, context);
  const usable = isIP(host) !== 0 || (options.provider === "http" && options.allowDnsName);
  return hostPort(usable ? host : await ipAddressOf(host, gameServer, context.signal), port);
}

function choosePort(name: string | undefined, { gameServer, ports }: StepContext): number {
  const port = name === undefined ? gameServer.ports[0]?.port : new Map(Object.entries(ports)).get(name);
  if (port !== undefined) return port;
  const problem = name === undefined ? "no port" : `no port "${name}" (${suggest(name, Object.keys(ports))})`;
  throw new InitError(`the GameServer has ${problem}; add it under its spec.ports`);
}

async function chooseHost(address: Template | undefined, context: StepContext): Promise<string> {
  const written = address
    ? await context.render(address, { refuseSecrets: true })
    : (context.env.GAMESERVER_ADDRESS ?? context.gameServer.address);
  const host = written.replace(/^\[(.*)\]$/, "$1");
  if ((isIP(host) !== 0 && !host.includes("%")) || DNS_NAME.test(host)) return host;
  throw new InitError(
    `${address?.origin ?? "GAMESERVER_ADDRESS"}: ${JSON.stringify(written)} is no IP address or DNS name; give one, with no port`,
  );
}

/** The node's own record comes first: inside a cloud's network, its public name resolves to a private address. */
async function ipAddressOf(name: string, { addresses }: GameServer, signal: AbortSignal): Promise<string> {
  const ipType = IP_TYPES.get(addresses.find(({ address }) => address === name)?.type ?? "");
  const listed = addresses.find(({ type, address }) => type === ipType && isIP(address) !== 0);
  if (listed) return listed.address;
  const { lookup } = await import("node:dns/promises");
  try {
    const found = await abandonOnAbort(lookup(name, { all: true }), signal);
    // Sorted, so that a rerun picks the same one.
    const [first] = found.sort((a, b) => a.family - b.family || (a.address < b.address ? -1 : 1));
    if (first) return first.address;
  } catch (cause) {
    signal.throwIfAborted();
    if (codeOf(cause) !== "ENOTFOUND") {
      throw new InitError(`${name} could not be looked up (${codeOf(cause)})`, { retryable: true, cause });
    }
  }
  throw new InitError(
    `the proxy needs an IP address, and ${name} has none; choose one with the ports step's addressType, or set address`,
  );
}
