import * as v from "valibot";
import type { StepContext } from "../../core/contexts.ts";
import type { Replies } from "../../services/modrinth/client.ts";
import { InitError, messageOf } from "../../support/errors.ts";
import { isRetryable } from "../../support/retry.ts";
import type { Cache } from "./cache.ts";
import type { Claims } from "./claims.ts";
import { isOneFile, type Mod, type Resolution } from "./mod.ts";
import type { Options } from "./options.ts";
import { joinInside } from "./paths.ts";
import { digestSchema, insidePath } from "./records.ts";
import { rules } from "./rules.ts";
import { formatSize } from "./size.ts";
import type { ModrinthQuery } from "./sources/modrinth.ts";
import { placementOf, renderRuled } from "./sources/render.ts";
import { urlMod } from "./sources/url.ts";
import type { WorkshopQuery } from "./sources/workshop.ts";

const resolutionShape = v.object({
  mods: v.array(v.object({ folder: insidePath, fileName: insidePath, digest: v.optional(digestSchema) })),
  problems: v.array(v.string()),
  warnings: v.array(v.string()),
});

export interface Resolving {
  options: Options;
  context: StepContext;
  cache: Cache | undefined;
  replies: Replies;
  claims: Claims;
}

/** Turns the items into mods. Throws, with every problem at once, if they cannot all be installed. */
export async function resolveMods(resolving: Resolving): Promise<Mod[]> {
  const { options, context, claims } = resolving;
  const urls = await Promise.all(
    options.items.filter((item) => "url" in item).map((item) => urlMod(item, context)),
  );
  const found = [await fromModrinth(resolving), await fromWorkshop(resolving)].filter(
    (one) => one !== undefined,
  );
  const mods = [...withOwnSlots(urls), ...found.flatMap((one) => one.mods)];
  for (const warning of found.flatMap(({ warnings }) => warnings)) context.log.warn(warning);
  const problems = [...found.flatMap((one) => one.problems), ...conflictsIn(mods, options.conflicts)];
  for (const mod of mods) {
    if ((mod.size ?? 0) > options.limits.download) {
      problems.push(
        `${mod.label} is ${formatSize(mod.size ?? 0)}, which is over the limit; raise limits.download`,
      );
    }
    try {
      if (isOneFile(mod)) claims.add(mod, [joinInside(mod.folder, mod.fileName)]);
    } catch (error) {
      problems.push(messageOf(error));
    }
  }
  if (problems.length === 0) return mods;
  throw new InitError(`nothing was downloaded:${problems.map((problem) => `\n- ${problem}`).join("")}`);
}

/** Two URLs can end in one name. Their place among the URL items then tells them apart. */
function withOwnSlots(mods: readonly Mod[]): Mod[] {
  return mods.map((mod, index) => {
    const twins = mods.filter(({ slot }) => slot === mod.slot);
    if (twins.length === 1) return mod;
    return { ...mod, slot: `${mod.slot} ${index}`, label: `${mod.label} (${mod.id})` };
  });
}

function conflictsIn(mods: readonly Mod[], groups: readonly string[][]): string[] {
  return groups.flatMap((group) => {
    // One mod for each entry: two that share a name do not conflict with each other.
    const named = group.map((entry) =>
      mods.find(({ id, name }) => id === entry || name.toLowerCase() === entry.toLowerCase()),
    );
    const present = mods.filter((mod) => named.includes(mod));
    if (present.length < 2) return [];
    return `${present.map(({ label }) => label).join(" and ")} are listed under conflicts; keep only one`;
  });
}

async function fromModrinth(resolving: Resolving): Promise<Resolution | undefined> {
  const { options, context, replies } = resolving;
  const listed = options.items.filter((item) => "modrinth" in item);
  if (!options.modrinth || listed.length === 0) return undefined;
  const { apiUrl, gameVersion, loader, channel, exclude } = options.modrinth;
  const loaders = await Promise.all([loader].flat().map((one) => renderRuled(one, rules.word, context)));
  const query: ModrinthQuery = {
    gameVersion: await renderRuled(gameVersion, rules.word, context),
    loaders: loaders.map((name) => name.toLowerCase()),
    channel,
    exclude,
    items: await Promise.all(
      listed.map(async (item) => ({
        project: await renderRuled(item.modrinth, rules.project, context),
        version: item.version && (await renderRuled(item.version, rules.word, context)),
        ...(await placementOf(item, context)),
      })),
    ),
  };
  return remembered(["modrinth", apiUrl, query], resolving, async () => {
    const { Modrinth } = await import("../../services/modrinth/client.ts");
    const { resolveModrinth } = await import("./sources/modrinth.ts");
    return resolveModrinth(query, new Modrinth(context, apiUrl, replies));
  });
}

async function fromWorkshop(resolving: Resolving): Promise<Resolution | undefined> {
  const { options, context } = resolving;
  const listed = options.items.filter((item) => "flat" in item);
  if (!options.workshop || listed.length === 0) return undefined;
  const { apiUrl, appId, exclude } = options.workshop;
  const items = listed.map(async (item) => ({
    id: await renderRuled("workshop" in item ? item.workshop : item.collection, rules.workshopId, context),
    isCollection: "collection" in item,
    flat: item.flat,
    ...(await placementOf(item, context)),
  }));
  const query: WorkshopQuery = { appId, exclude, items: await Promise.all(items) };
  return remembered(["workshop", apiUrl, query], resolving, async () => {
    const { Workshop } = await import("../../services/workshop/client.ts");
    const { resolveWorkshop } = await import("./sources/workshop.ts");
    return resolveWorkshop(query, new Workshop(context, apiUrl));
  });
}

/** Pods of a node share a good answer while it is fresh, and fall back on it while the service is down. */
async function remembered(
  key: unknown,
  { cache, context }: Resolving,
  ask: () => Promise<Resolution>,
): Promise<Resolution> {
  const note = await cache?.readNote<Resolution>(key, resolutionShape);
  if (note?.isFresh) return note.value;
  try {
    const resolution = await ask();
    if (resolution.problems.length === 0) await cache?.writeNote(key, resolution);
    else await cache?.removeNote(key);
    return resolution;
  } catch (error) {
    if (!note || !isRetryable(error)) throw error;
    context.log.warn(`the cache's last answer is used: ${messageOf(error)}`);
    return note.value;
  }
}
