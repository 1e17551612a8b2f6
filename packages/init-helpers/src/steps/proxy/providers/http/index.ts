import { defineProvider } from "../../provider.ts";
import { httpOptions } from "./options.ts";

/** `needs` cannot wait for a template to be parsed, so it looks for the name between a template's braces. */
const USES_OWNER = /\{[{%][^}]*(?<![\w."'])owner\b/;

/** Any proxy with an HTTP API, through requests that the config describes. */
export const http = defineProvider({
  name: "http",
  options: httpOptions,
  needs: ({ apiUrl, key, list, remove }) => ({
    release: remove !== undefined,
    ...(list && remove && USES_OWNER.test(key.source)
      ? { reapScope: `proxy entries at ${apiUrl}${list.path.source}` }
      : { reap: false }),
  }),
  async check(options, context) {
    const { checkRequests, reapProblem } = await import("./check.ts");
    await checkRequests(options, context);
    const problem = await reapProblem(options);
    if (problem)
      context.log.warn(`if this Pod dies without release, reap cannot remove its entry: ${problem}`);
  },
  plan: ({ apiUrl, find, list }, port) => [
    `register ${port} with ${apiUrl}`,
    ...(find || list ? [] : ["read nothing back: there is no find or list"]),
  ],
  open: async (options, context) => (await import("./client.ts")).openHttpProxy(options, context),
  standIn: async (options, owner, context) => ({
    key: await (await import("./check.ts")).renderKey(options, context, owner),
    data: context.rehearsal?.unknownData(),
  }),
  endpointScope: ({ key, data }, origin) => ({ key, origin, entry: data }),
  result: ({ key }) => ({ key }),
});
