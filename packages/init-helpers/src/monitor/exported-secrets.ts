import type { Config } from "../config/load-config.ts";
import { locatedValues, Secret, Template } from "../config/values.ts";

const FROM_THE_GAME_SERVER = /^GAMESERVER_(NAME|NAMESPACE|UID|ADDRESS|PORT(_\w+)?)$/;

/** The options through which steps name what they export. */
interface Exports {
  vars?: Map<string, unknown>;
  exportAs?: string;
  secretValues?: string[];
}

/** `agones.env` does not say which values are secret, so each one is unless the config shows otherwise. */
export function exportedSecrets(exported: ReadonlyMap<string, string>, { groups }: Config): string[] {
  const steps = groups.flat().map(({ uses, options }) => ({ uses, options: options as Exports }));
  const programs = steps.filter(({ uses }) => uses === "exec");
  // Such a program may hand a secret back under any name, as a variable or as a result that a template reads.
  const programHasSecrets = programs.some(
    ({ options }) =>
      options.secretValues?.length || [...locatedValues(options)].some(([value]) => value instanceof Secret),
  );
  const isPlain = (name: string): boolean => {
    if (steps.some(({ options }) => options.exportAs === name)) return false;
    const sources = steps.flatMap(({ uses, options }) => (uses === "env" && options.vars?.get(name)) || []);
    if (sources.length === 0)
      return FROM_THE_GAME_SERVER.test(name) || (programs.length > 0 && !programHasSecrets);
    return sources.every(
      (source) => source instanceof Template && !(programHasSecrets && /\bsteps\b/.test(source.source)),
    );
  };
  return [...exported].flatMap(([name, value]) => (isPlain(name) ? [] : [value]));
}
