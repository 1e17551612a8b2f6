import type { Reply } from "../../../services/http/index.ts";
import { InitError } from "../../../support/errors.ts";
import type { HttpOptions } from "../options.ts";
import type { Owner } from "../owner.ts";
import type { Claim, Entry, Provider, ProviderContext } from "../provider.ts";
import { checkRequests } from "./check.ts";
import { readEntries } from "./entries.ts";
import { renderKey } from "./key.ts";
import { reads } from "./names.ts";
import type { Listing, RequestTemplate } from "./options.ts";
import { reapRequests } from "./reapable.ts";
import { acceptedBody, fixedRenderer, type Render, refusingEmpty, sendRequest } from "./requests.ts";

/** Any proxy with an HTTP API, through the config's own requests. */
export async function templatedHttp(options: HttpOptions, context: ProviderContext): Promise<Provider> {
  await checkRequests(options, context);
  const { register, list, find, remove } = options;
  const idempotent = register.idempotent ?? register.method === "PUT";
  const marked = reads(options.key, "owner");
  const fixed = (names: object): Render => fixedRenderer(context, names);
  const send = (request: RequestTemplate, render: Render, repeatable = true): Promise<Reply> =>
    sendRequest(options, context, request, render, repeatable);
  const read = (listing: Listing, key?: string): Promise<Entry[]> =>
    readEntries(listing, (page) => send(listing, fixed({ page, key })), { missingIsEmpty: listing === find });

  async function claim(owner: Owner): Promise<Claim> {
    const key = await renderKey(options, context, owner);
    const lookUp = find ?? list;
    const presumed = lookUp ? undefined : { key, marked: key };
    return {
      marked,
      presumed,
      async find() {
        if (!lookUp) return presumed ? [presumed] : [];
        // Keys are mostly DNS names, which proxies put in lower case.
        return (await read(lookUp, key)).filter((entry) => entry.key.toLowerCase() === key.toLowerCase());
      },
      fits: (entry, { address }) => entry.origin === address,
      async register(origin, { render }) {
        const scope = { key, owner: owner.mark, origin };
        const renderAll: Render = (template, escapeValue) => render(template, { scope, escape: escapeValue });
        return acceptedBody(await send(register, renderAll, idempotent));
      },
    };
  }

  async function removeEntry(request: RequestTemplate, { key, data: entry }: Entry): Promise<void> {
    if (entry === undefined && reads(request, "entry")) {
      throw new InitError(
        `${key} cannot be removed: remove uses entry, which is not known; add find or list`,
      );
    }
    const reply = await send(request, refusingEmpty(fixed({ key, entry })));
    if (reply.status !== 404 && reply.status !== 410) acceptedBody(reply);
  }

  const reaping = reapRequests(options);
  return {
    idempotent,
    claim,
    remove: remove && ((entry) => removeEntry(remove, entry)),
    inventory:
      typeof reaping === "string"
        ? `dead entries are not removed: ${reaping}`
        : { list: () => read(reaping.list), remove: (entry) => removeEntry(reaping.remove, entry) },
  };
}
