import { Liquid } from "liquidjs";
import { locatedValues, Template } from "../../../../options/values.ts";

const parser = new Liquid({ templates: {}, locale: "en-US" });

export function templatesIn(options: unknown): Template[] {
  return [...locatedValues(options)].map(([value]) => value).filter((value) => value instanceof Template);
}

/** The names that a template reads, each cut to its first two parts, such as `gameServer.name`. */
export function namesIn({ source }: Template): string[] {
  const names = parser.globalVariableSegmentsSync(source, { partials: false });
  return names.map((segments) => segments.slice(0, 2).join("."));
}

/** Whether any template inside parsed options reads `root`. */
export function reads(options: unknown, root: string): boolean {
  return templatesIn(options).some((template) => namesIn(template).some((name) => isUnder(name, root)));
}

export function isUnder(name: string, root: string): boolean {
  return name === root || name.startsWith(`${root}.`);
}
