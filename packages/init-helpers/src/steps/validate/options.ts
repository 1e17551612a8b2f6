import * as v from "valibot";
import { choice, duration, type Field, flag, listOf, mapOf, section, text } from "../../options/fields.ts";
import { isMapping } from "../../support/is-mapping.ts";
import { presenceKeys, rule, valueKeys } from "./rule.ts";

/** Conditions by name, or a list of names that must just be present. */
function byName<Check extends v.GenericSchema<unknown, object>>(
  check: Check,
): Field<
  readonly string[] | Readonly<Record<string, v.InferInput<Check>>>,
  Map<string, Partial<v.InferOutput<Check>>>
> {
  return v.pipe(
    choice({ names: listOf(text), checks: mapOf(check) }, (input) => (isMapping(input) ? "checks" : "names")),
    v.transform((form) => (Array.isArray(form) ? new Map(form.map((name) => [name, {}])) : form)),
  ) as never;
}

export const options = section({
  /** By stored key. */
  labels: v.optional(byName(rule), []),
  /** By stored key. */
  annotations: v.optional(byName(rule), []),
  ports: v.optional(byName(rule), []),
  /** An empty variable counts as absent. */
  env: v.optional(byName(rule), []),
  counters: v.optional(
    byName(section({ ...presenceKeys, count: v.optional(rule), capacity: v.optional(rule) })),
    [],
  ),
  /** `values` applies to each value. */
  lists: v.optional(
    byName(
      section({
        ...presenceKeys,
        length: v.optional(rule),
        capacity: v.optional(rule),
        values: v.optional(rule),
      }),
    ),
    [],
  ),
  /** By path, relative to the config file. `size` is in bytes, and `pattern` is sought in the text. */
  files: v.optional(
    byName(section({ ...presenceKeys, size: v.optional(rule), pattern: valueKeys.pattern })),
    [],
  ),
  health: v.optional(
    section({
      /** Default: true. */
      enabled: v.optional(flag, true),
      /** The least `spec.health.initialDelaySeconds`. */
      minInitialDelay: v.optional(duration),
    }),
  ),
});

export type Checks = v.InferOutput<typeof options>;
