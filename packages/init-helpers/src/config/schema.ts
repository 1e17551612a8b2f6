import * as v from "valibot";
import { STEP_NAME_ADVICE, STEP_NAME_PATTERN } from "../pipeline/step-names.ts";
import { registry, type StepKind } from "../steps/registry.ts";
import { durationOrNone, flag, integer, listOf, nonEmptyText, oneOf, section, text } from "./fields.ts";

/** Steps and the monitor are parsed afterwards, so that only those in use are loaded. */
export const topLevelKeys = section({
  output: v.optional(nonEmptyText),
  steps: v.optional(listOf(v.unknown()), []),
  monitor: v.optional(v.unknown()),
  $schema: v.optional(text),
});

export const groupKeys = section({ parallel: listOf(v.unknown()) });

/** The keys that every step takes. */
export const stepKeys = section({
  uses: oneOf(Object.keys(registry) as StepKind[]),
  name: v.optional(v.pipe(text, v.regex(STEP_NAME_PATTERN, STEP_NAME_ADVICE))),
  timeout: v.optional(durationOrNone),
  retries: v.optional(integer(0, 1000)),
  optional: v.optional(flag),
});
