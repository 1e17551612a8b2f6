import { resolve } from "node:path";
import type { PrepareContext, StepContext } from "../../core/contexts.ts";
import { defineStep, type OptionsOf } from "../../core/step.ts";
import type { Origin } from "../../options/origin.ts";
import { Secret } from "../../options/values.ts";
import { type Item, type Options, options } from "./options.ts";

type Preparation = PrepareContext & { options: Options };

export const definition = defineStep({
  name: "mods",
  timeout: "9m",
  retries: 5,
  optionsSchema: options,
  async prepare(context): Promise<{ attempt?: (context: StepContext) => Promise<object> }> {
    const { options: given, origin } = context;
    for (const [index, item] of given.items.entries()) {
      const subject = await checkItem(item, context, origin.at("items", index));
      const folder = resolve(context.output, given.to.source, item.to?.source ?? "");
      context.plan(`${item.extract ? "unpack" : "install"} ${subject} in ${folder}`);
    }
    return {};
  },
  async run(context, prepared) {
    const { openInstallation } = await import("./installation.ts");
    prepared.attempt ??= await openInstallation(context.options, context);
    return prepared.attempt(context);
  },
});

export type ModsOptions = OptionsOf<typeof definition>;

/** Checks what can be checked with no GameServer and no network, and describes the item for a dry run's plan. */
async function checkItem(item: Item, context: Preparation, origin: Origin): Promise<string> {
  if ("modrinth" in item) {
    if (!context.options.modrinth)
      throw origin.error(
        "a Modrinth item needs this key on its step: modrinth: { gameVersion: VERSION, loader: LOADER }",
      );
    return `Modrinth's ${item.modrinth.source} (${item.version?.source ?? "newest"}) and what it requires`;
  }
  if (!("url" in item)) {
    if (!context.options.workshop)
      throw origin.error("a Workshop item needs this key on its step: workshop: { appId: THE_GAME'S_ID }");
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
