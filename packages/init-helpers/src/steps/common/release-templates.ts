// The templates of a step's `release`. They can read the step's own result, but only what `agones.json` stores.
import * as v from "valibot";
import type { StepContext, TemplateScope } from "../../core/contexts.ts";
import { assertReadsNoMask } from "../../core/stored-results.ts";
import type { Field } from "../../options/fields.ts";
import { inputsIn, Template } from "../../options/values.ts";
import type { RenderOptions } from "../../template/render.ts";

export type Renderer = (template: Template, options?: RenderOptions) => Promise<string>;

/** Marks every template of an option as one of `release`. */
export function forRelease<Input, Output>(field: Field<Input, Output>): Field<Input, Output> {
  return v.pipe(
    field,
    v.transform((parsed: Output) => {
      for (const input of inputsIn(parsed)) if (input instanceof Template) input.isForRelease = true;
      return parsed;
    }),
  );
}

/** Checks the templates of an option that `run` and `release` both render. */
export async function checkForRelease(
  option: unknown,
  { checkTemplate }: { checkTemplate(template: Template): Promise<void> },
): Promise<void> {
  for (const input of inputsIn(option)) {
    if (!(input instanceof Template)) continue;
    const { source, origin } = input;
    await checkTemplate(Object.assign(new Template(source), { origin, isForRelease: true }));
  }
}

export function releaseRenderer({ render, steps }: TemplateScope): Renderer {
  return async (template, options) => {
    await assertReadsNoMask(template, steps);
    return render(template, options);
  };
}

/** In an undo the pipeline has not recorded the step's result yet, and there may be none. */
export function undoRenderer({ render, steps }: StepContext, name: string, result?: object): Renderer {
  const all = { ...steps, [name]: { ...result, ok: result !== undefined } };
  return (template, options) => render(template, { ...options, scope: { steps: all, ...options?.scope } });
}
