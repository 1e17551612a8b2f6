import { type Endpoint, QuilkinEndpoints } from "../../services/quilkin/endpoints.ts";
import { isToken, newToken } from "../../services/quilkin/tokens.ts";
import { parseHostPort } from "./host-port.ts";
import type { QuilkinHttpOptions } from "./options.ts";
import type { Entry, Provider, ProviderContext } from "./provider.ts";

const OWNER_KEY = "agones-ts.dev/owner";
/** Tells apart the entries of two steps that each register a port of one GameServer. */
const PORT_KEY = "agones-ts.dev/port";

/** Quilkin keys an endpoint by its address, which passes to a new GameServer with the host port. */
export function quilkinHttp(
  { apiUrl, tokenBytes, port = "" }: QuilkinHttpOptions,
  context: ProviderContext,
): Provider {
  const endpoints = new QuilkinEndpoints(apiUrl, context);
  const list = async (): Promise<Entry[]> => (await endpoints.list()).map(toEntry);
  const remove = ({ key }: Entry): Promise<void> => endpoints.remove(key);
  return {
    idempotent: true,
    claim: async ({ mark }) => ({
      marked: true,
      find: async () =>
        (await endpoints.list())
          .filter(({ metadata }) => metadata[OWNER_KEY] === mark && metadata[PORT_KEY] === port)
          .map(toEntry),
      fits: (entry, { address }) => entry.origin === address && isToken(entry.token ?? "", tokenBytes),
      async register({ address }) {
        const metadata = { [OWNER_KEY]: mark, [PORT_KEY]: port };
        await endpoints.upsert({ address, tokens: [newToken(tokenBytes)], metadata });
      },
    }),
    remove,
    inventory: {
      list,
      remove,
      isUnchanged: async ({ key, marked }) =>
        (await list()).some((now) => now.key === key && now.marked === marked),
    },
  };
}

function toEntry({ address, tokens, metadata }: Endpoint): Entry {
  const mark = metadata[OWNER_KEY];
  return {
    key: address,
    marked: typeof mark === "string" ? mark : "",
    origin: parseHostPort(address)?.address,
    token: tokens[0],
  };
}
