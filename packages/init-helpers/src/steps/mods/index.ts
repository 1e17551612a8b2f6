import { resolve } from "node:path";
import type { Origin } from "../../config/origin.ts";
import { Secret } from "../../config/values.ts";
import { defineStep, type OptionsOf, type SetupContext } from "../definition.ts";
import type { Job, Run } from "./job.ts";
import { type Item, type Options, options } from "./options.ts";

/** The steps of one run are prepared under one signal. */
const runs = new WeakMap<AbortSignal, Run>();

export const definition = defineStep({
  options,
  async prepare(given, context, origin): Promise<{ run: Run; job?: Job }> {
    for (const [index, item] of given.items.entries()) {
      const subject = await checkItem(item, given, context, origin.at("items", index));
      const folder = resolve(context.output, given.to.source, item.to?.source ?? "");
      context.plan(`${item.extract ? "unpack" : "install"} ${subject} in ${folder}`);
    }
    const run = runs.get(context.signal) ?? { id: Math.random().toString(36).slice(2), owners: new Map() };
    runs.set(context.signal, run);
    return { run };
  },
  async run(given, context, prepared) {
    prepared.job ??= await (await import("./job.ts")).Job.open(given, context, prepared.run);
    return prepared.job.attempt(context);
  },
});

export type ModsOptions = OptionsOf<typeof definition>;

/** Checks what can be checked with no GameServer and no network, and names the item for the plan. */
async function checkItem(item: Item, given: Options, context: SetupContext, origin: Origin): Promise<string> {
  if ("modrinth" in item) {
    if (!given.modrinth)
      throw origin.error("add to the step: modrinth: { gameVersion: VERSION, loader: LOADER }");
    return `Modrinth's ${item.modrinth.source} (${item.version?.source ?? "newest"}) and what it requires`;
  }
  if (!("url" in item)) {
    if (!given.workshop) throw origin.error("add to the step: workshop: { appId: THE_GAME'S_ID }");
    return `the Workshop ${"workshop" in item ? `item ${item.workshop.source}` : `collection ${item.collection.source}`}`;
  }
  const { url } = item;
  if (!(url instanceof Secret || url.isLiteral)) return "a file from a templated URL";
  const { urlProblem } = await import("./sources/url.ts");
  const problem = urlProblem(url instanceof Secret ? context.secret(url) : url.source, item);
  if (problem) throw url.origin.error(problem);
  const { displayUrl } = await import("../../services/http/index.ts");
  return url instanceof Secret ? "a file from a secret URL" : displayUrl(url.source);
}
