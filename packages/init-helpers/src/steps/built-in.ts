import { type ConfiguredStep, checkInputs } from "../core/configured-step.ts";
import type { Step, StepSettings } from "../core/step.ts";
import { Origin } from "../options/origin.ts";
import { inputsIn } from "../options/values.ts";
import { type BuiltInName, builtInSteps } from "./registry.ts";

const SETTINGS: (keyof StepSettings)[] = ["name", "timeout", "retries", "optional"];

/** Loads a built-in step and checks its options. */
export async function configureBuiltIn(
  uses: BuiltInName,
  input: unknown,
  origin: Origin,
): Promise<Omit<ConfiguredStep, "name" | "settings">> {
  const [{ definition }, { parseOptions }] = await Promise.all([
    builtInSteps[uses](),
    import("../options/parse-options.ts"),
  ]);
  const options = parseOptions(definition.optionsSchema, input, origin, SETTINGS);
  return { uses, step: definition, options, origin, inputs: inputsIn(options) };
}

export const LOAD = Symbol.for("agones-ts.loadStep");

/** What a built-in step's library function returns. The pipeline calls `LOAD` to learn its other hooks. */
export type LazyStep = Step & { [LOAD]?: () => ReturnType<typeof configureBuiltIn> };

/** The body of each step's library function. Its code loads, and its options are checked, when the run starts. */
export function builtInStep(uses: BuiltInName, given: StepSettings = {}): LazyStep {
  const { name = uses, timeout, retries, optional, ...input } = given;
  let loading: ReturnType<typeof configureBuiltIn> | undefined;
  const load = (): ReturnType<typeof configureBuiltIn> => {
    loading ??= configureBuiltIn(uses, input, Origin.inCode(`${uses}()`));
    return loading;
  };
  // A program may call these two from a step of its own, so they do not count on the context for the options.
  return {
    name,
    timeout,
    retries,
    optional,
    [LOAD]: load,
    async prepare(context) {
      const { step, options, origin, inputs } = await load();
      await checkInputs(inputs, context);
      return step.prepare?.({ ...context, options, origin });
    },
    async run(context, prepared) {
      const { step, options, origin } = await load();
      return step.run({ ...context, options, origin }, prepared);
    },
  };
}
