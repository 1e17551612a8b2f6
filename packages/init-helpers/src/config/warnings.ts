import { literalTemplateWarnings } from "../options/not-a-template.ts";
import type { Config } from "./load-config.ts";
import { isModulePath } from "./schema.ts";

/** What is valid in a config, but probably not what its author meant. */
export function configWarnings({ output, groups, monitor, origin }: Config): string[] {
  // A user's module renders its own options.
  const builtIn = groups.flat().filter(({ uses }) => !isModulePath(uses));
  return [{ options: { output, monitor }, origin }, ...builtIn].flatMap((part) =>
    literalTemplateWarnings(part.options, part.origin),
  );
}
