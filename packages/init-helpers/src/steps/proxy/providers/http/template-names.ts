import { Liquid } from "liquidjs";
import { inputsIn, Template } from "../../../../options/values.ts";

const parser = new Liquid({ templates: {}, locale: "en-US" });

export function templatesIn(options: unknown): Template[] {
  return inputsIn(options).filter((value) => value instanceof Template);
}

/** The names that a template reads, each cut to its first two parts, such as `gameServer.name`. */
export function namesIn({ source }: Template): string[] {
  const names = parser.globalVariableSegmentsSync(source, { partials: false });
  return names.map((segments) => segments.slice(0, 2).join("."));
}

/** Whether any template inside parsed options reads one of `roots`. */
export function reads(options: unknown, ...roots: string[]): boolean {
  return templatesIn(options).some((template) => namesIn(template).some((name) => isUnder(name, roots)));
}

export function isUnder(name: string, roots: readonly string[]): boolean {
  return roots.some((root) => name === root || name.startsWith(`${root}.`));
}
