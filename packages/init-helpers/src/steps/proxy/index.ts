import { defineStep, type OptionsOf } from "../../core/step.ts";
import { options } from "./options.ts";

export const definition = defineStep({
  name: "proxy",
  retries: 5,
  optionsSchema: options,
  prepare: async (context) => (await import("./run.ts")).prepare(context.options, context),
  run: (context, attempt) => attempt(context),
  release: async (context) => (await import("./removal.ts")).release(context.options, context),
  reap: async (context) => (await import("./reap.ts")).reap(context.options, context),
});

export type ProxyOptions = OptionsOf<typeof definition>;
