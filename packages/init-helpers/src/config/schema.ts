import * as v from "valibot";
import { STEP_NAME_ADVICE, STEP_NAME_PATTERN } from "../pipeline/step-names.ts";
import { registry, type StepKind } from "../steps/registry.ts";
import { durationOrNone, flag, integer, listOf, nonEmptyText, oneOf, section, text } from "./fields.ts";

/** Steps and the monitor are parsed afterwards, so that only those in use are loaded. */
export const topLevelKeys = section({
  /** The folder that the game mounts. Default: /agones-init. */
  output: v.optional(nonEmptyText),
  /** Run in the order written. */
  steps: v.optional(listOf(v.unknown()), []),
  /** Ready and health for a game that has no Agones SDK. */
  monitor: v.optional(v.unknown()),
  $schema: v.optional(text),
});

export const groupKeys = section({ parallel: listOf(v.unknown()) });

/** The keys that every step takes. */
export const stepKeys = section({
  /** Which step. */
  uses: oneOf(Object.keys(registry) as StepKind[]),
  /** Later steps see the result as `steps.<name>`. Default: its `uses`. */
  name: v.optional(v.pipe(text, v.regex(STEP_NAME_PATTERN, STEP_NAME_ADVICE))),
  /** Covers all attempts, such as 30s or 1m30s. */
  timeout: v.optional(durationOrNone),
  /** Further attempts after an error that can pass. */
  retries: v.optional(integer(0, 1000)),
  /** Lets the run go on when this step fails. */
  optional: v.optional(flag),
});
