import * as v from "valibot";
import type { GameServer } from "#sdk";
import type { StepContext } from "../core/contexts.ts";
import { defineStep, type OptionsOf } from "../core/step.ts";
import { choice, listOf, mapOf, section, template } from "../options/fields.ts";
import type { Template } from "../options/values.ts";
import { InitError, messageOf } from "../support/errors.ts";
import { isSidecarOutage } from "../support/retry.ts";
import {
  checkLiteralAmount,
  declaredName,
  manifestFix,
  matches,
  renderAmount,
  undeclaredError,
  writeAndConfirm,
} from "./common/game-state.ts";

const list = choice(
  {
    values: listOf(template),
    both: section({ values: v.optional(listOf(template)), capacity: v.optional(template) }),
  },
  (input) => (Array.isArray(input) ? "values" : "both"),
);

type Setting = v.InferOutput<typeof list>;

interface Target {
  name: string;
  values: Set<string> | undefined;
  capacity: bigint | undefined;
}

const expand = (setting: Setting): Exclude<Setting, Template[]> =>
  Array.isArray(setting) ? { values: setting } : setting;

export const definition = defineStep({
  name: "lists",
  optionsSchema: section({
    /** For each list's name, its values or `{ values, capacity }`. Each value is a template. */
    lists: mapOf(list, declaredName),
  }),
  needs: ({ lists }) => ({ lists: [...lists.keys()] }),
  prepare({ options: { lists }, plan }) {
    for (const [name, setting] of lists) {
      const { values, capacity } = expand(setting);
      checkLiteralAmount(capacity);
      if (capacity) plan(`set the capacity of the list ${name} to ${capacity.source}`);
      if (values) plan(`set the list ${name} to ${JSON.stringify(values.map(({ source }) => source))}`);
    }
  },
  async run(context) {
    const { lists } = context.options;
    const targets: Target[] = [];
    for (const [name, setting] of lists) targets.push(await resolveTarget(name, setting, context));
    const applyToAll = (
      write: (target: Target, context: StepContext) => Promise<boolean>,
      isShown: (target: Target, shown: GameServer["lists"][string] | undefined) => boolean,
    ): Promise<GameServer> =>
      writeAndConfirm(
        context,
        () => Promise.all(targets.map((target) => write(target, context))),
        (gameServer) => targets.every((target) => isShown(target, gameServer.lists[target.name])),
      );

    // While a new capacity is pending, the sidecar hides the values that it would cut off. So wait until the
    // capacities are stored before changing the values.
    await applyToAll(setCapacity, ({ capacity }, shown) => matches(capacity, shown?.capacity));
    const stored = await applyToAll(
      setValues,
      ({ values }, shown) =>
        !values || (shown?.values.length === values.size && shown.values.every((value) => values.has(value))),
    );
    return { lists: Object.fromEntries(targets.map(({ name }) => [name, stored.lists[name]])) };
  },
});

export type ListsOptions = OptionsOf<typeof definition>;

async function resolveTarget(name: string, setting: Setting, context: StepContext): Promise<Target> {
  const { gameServer, render } = context;
  const sources = expand(setting);
  const capacity = await renderAmount(sources.capacity, context);
  const rendered = sources.values?.map((value) => render(value, { refuseSecrets: true }));
  const values = rendered && new Set(await Promise.all(rendered));
  const declared = Object.hasOwn(gameServer.lists, name) ? gameServer.lists[name] : undefined;
  if (!declared) throw undeclaredError("lists", name, capacity, gameServer);
  const limit = capacity ?? BigInt(declared.capacity);
  if (values && values.size > limit) {
    const fix =
      capacity === undefined ? manifestFix("lists", name, values.size) : "Raise the step's capacity.";
    throw new InitError(
      `${values.size} values do not fit the list "${name}", whose capacity is ${limit}. ${fix}`,
    );
  }
  return { name, values, capacity };
}

async function setCapacity({ name, capacity }: Target, { sdk, signal }: StepContext): Promise<boolean> {
  if (capacity === undefined || matches(capacity, await sdk.beta.getListCapacity(name, { signal })))
    return false;
  try {
    await sdk.beta.setListCapacity(name, capacity, { signal });
    return true;
  } catch (cause) {
    if (signal.aborted || isSidecarOutage(cause)) throw cause;
    const problem = `Agones refuses to change the capacity of the list "${name}" (${messageOf(cause)})`;
    throw new InitError(`${problem}. ${manifestFix("lists", name, capacity)}`, { cause });
  }
}

/** Adds and removes values one by one, because replacing them at once fails under the default RBAC role. */
async function setValues({ name, values }: Target, { sdk, signal }: StepContext): Promise<boolean> {
  if (!values) return false;
  const present = new Set(await sdk.beta.getListValues(name, { signal }));
  const unwanted = [...present].filter((value) => !values.has(value));
  const missing = [...values].filter((value) => !present.has(value));
  for (const value of unwanted) await sdk.beta.deleteListValue(name, value, { signal });
  for (const value of missing) await sdk.beta.appendListValue(name, value, { signal });
  return unwanted.length + missing.length > 0;
}
