import { section } from "../config/fields.ts";
import { configError } from "../support/errors.ts";
import { defineStep, type OptionsOf } from "./definition.ts";

export const definition = defineStep({
  options: section({}),
  prepare() {
    throw configError("this step is not written yet");
  },
  run() {},
});

export type ListsOptions = OptionsOf<typeof definition>;
