import { resolve } from "node:path";
import type { PrepareContext } from "../../core/contexts.ts";
import { defineStep, type OptionsOf } from "../../core/step.ts";
import type { Origin } from "../../options/origin.ts";
import { Secret } from "../../options/values.ts";
import type { Job, Run } from "./job.ts";
import { type Item, type Options, options } from "./options.ts";

export const definition = defineStep({
  name: "mods",
  timeout: "9m",
  retries: 5,
  optionsSchema: options,
  async prepare(context): Promise<{ job?: Job }> {
    const { options: given, origin } = context;
    for (const [index, item] of given.items.entries()) {
      const subject = await checkItem(item, given, context, origin.at("items", index));
      const folder = resolve(context.output, given.to.source, item.to?.source ?? "");
      context.plan(`${item.extract ? "unpack" : "install"} ${subject} in ${folder}`);
    }
    return {};
  },
  async run(context, prepared) {
    const run = context.shared(
      "mods: run",
      (): Run => ({ id: Math.random().toString(36).slice(2), owners: new Map() }),
    );
    prepared.job ??= await (await import("./job.ts")).Job.open(context.options, context, run);
    return prepared.job.attempt(context);
  },
});

export type ModsOptions = OptionsOf<typeof definition>;

/** Checks what can be checked with no GameServer and no network, and names the item for the plan. */
async function checkItem(
  item: Item,
  given: Options,
  context: PrepareContext,
  origin: Origin,
): Promise<string> {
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
