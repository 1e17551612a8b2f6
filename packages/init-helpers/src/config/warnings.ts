import { literalTemplateWarnings } from "../options/not-a-template.ts";
import { isMapping } from "../support/is-mapping.ts";
import { readYamlData } from "../support/yaml-data.ts";
import type { Config, ConfigFile } from "./load-config.ts";
import { isModulePath } from "./schema.ts";

/** What is valid in a config, but probably not what its author meant. */
export function configWarnings({ output, groups, monitor, origin }: Config): string[] {
  // A user's module renders its own options.
  const builtIn = groups.flat().filter(({ uses }) => !isModulePath(uses));
  return [{ options: { output, monitor }, origin }, ...builtIn].flatMap((part) =>
    literalTemplateWarnings(part.options, part.origin),
  );
}

/** Whether a config that has a mistake elsewhere says `events: none`, so that no Event reports that mistake. */
export function declinesEvents({ name, text }: ConfigFile): boolean {
  try {
    const { data } = readYamlData(text, name);
    return isMapping(data) && data.events === "none";
  } catch {
    return false;
  }
}
