import { defineStep, type OptionsOf } from "../definition.ts";
import { options } from "./options.ts";

export const definition = defineStep({
  options,
  prepare: async (parsed, context) => (await import("./run.ts")).prepare(parsed, context),
  run: (_, context, attempt) => attempt(context),
  release: async (parsed, context) => (await import("./removal.ts")).release(parsed, context),
  reap: async (parsed, context) => (await import("./reap.ts")).reap(parsed, context),
});

export type ProxyOptions = OptionsOf<typeof definition>;
