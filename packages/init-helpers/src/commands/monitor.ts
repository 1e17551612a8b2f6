import { defineCommand } from "../cli/command.ts";
import { configError } from "../support/errors.ts";

export const command = defineCommand({
  help: "",
  flags: {},
  run: () => Promise.reject(configError("this command is not written yet")),
});
