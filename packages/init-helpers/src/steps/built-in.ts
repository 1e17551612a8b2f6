import { Origin } from "../config/origin.ts";
import { locatedValues, Secret, Template } from "../config/values.ts";
import type { Step, StepSettings } from "../pipeline/step.ts";
import type { RunContext, SetupContext, StepDefinition } from "./definition.ts";
import { registrationOf, type StepKind } from "./registry.ts";

const SETTINGS: (keyof StepSettings)[] = ["name", "timeout", "retries", "optional"];

/** A built-in step with its options parsed. */
export interface BoundStep {
  definition: StepDefinition;
  options: unknown;
  origin: Origin;
}

export async function bindStep(uses: StepKind, input: unknown, origin: Origin): Promise<BoundStep> {
  const [{ definition }, { parseOptions }] = await Promise.all([
    registrationOf(uses).load(),
    import("../config/parse-options.ts"),
  ]);
  return { definition, options: parseOptions(definition.options, input, origin, SETTINGS), origin };
}

/** Checks the templates and reads the secrets inside parsed options. */
export async function checkInputs(
  options: unknown,
  context: Pick<SetupContext, "secret" | "checkTemplate">,
): Promise<void> {
  for (const [value] of locatedValues(options)) {
    if (value instanceof Secret) context.secret(value);
    if (value instanceof Template) await context.checkTemplate(value);
  }
}

/** Presents a built-in step through the interface that users' steps have. */
export function asStep(
  uses: StepKind,
  settings: StepSettings,
  bind: () => BoundStep | Promise<BoundStep>,
): Step {
  const defaults = registrationOf(uses);
  const step: Step<(context: RunContext) => unknown> & { uses: StepKind } = {
    uses,
    name: settings.name ?? uses,
    timeout: settings.timeout ?? defaults.timeout,
    retries: settings.retries ?? defaults.retries,
    optional: settings.optional,
    async prepare(context: SetupContext) {
      const { definition, options, origin } = await bind();
      await checkInputs(options, context);
      const prepared = await definition.prepare(options, context, origin);
      return (runContext) => definition.run(options, runContext, prepared);
    },
    run: (context: RunContext, run) => run(context),
  };
  return step;
}

/** The body of each step's library function. Its code loads, and its options are checked, when the run starts. */
export function builtInStep(uses: StepKind, options: StepSettings = {}): Step {
  const { name, timeout, retries, optional, ...input } = options;
  return asStep(uses, { name, timeout, retries, optional }, () =>
    bindStep(uses, input, Origin.inCode(`${uses}()`)),
  );
}
