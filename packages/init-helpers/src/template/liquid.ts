import { LiquidError, type Template as Parsed } from "liquidjs";
import type { Template } from "../options/values.ts";
import { InitError, type InitErrorCode, messageOf } from "../support/errors.ts";
import { closest } from "../support/suggest.ts";
import { type NameUse, namesUsed } from "./analysis.ts";
import { conditionProblem } from "./condition.ts";
import { engine, parseNodes, type RenderControl, renderNodes } from "./engine.ts";
import { explainMissingName, impossibleName } from "./names.ts";

/** These tags also print without calling the caller's `escape`. */
const UNESCAPED_TAG = /\{%-?\s*(echo|cycle|liquid)\b/;

interface ParsedTemplate {
  nodes: Parsed[];
  names: NameUse[];
}

const cache = new WeakMap<Template, ParsedTemplate>();

function parse(template: Template): ParsedTemplate {
  const known = cache.get(template);
  if (known) return known;
  try {
    const nodes = parseNodes(template.source);
    const parsed = { nodes, names: namesUsed(nodes) };
    cache.set(template, parsed);
    return parsed;
  } catch (error) {
    const filter = /^undefined filter: ([^,]+)/.exec(messageOf(error))?.[1];
    const match = filter && closest(filter, Object.keys(engine.filters));
    const problem = `${plainMessage(error)}${match ? `; did you mean "${match}"?` : ""}`;
    throw templateError(template, lineOf(error), problem, "CONFIG");
  }
}

/** Checks syntax, and the names that can be known without a GameServer. */
export function checkLiquid(template: Template, earlierSteps: readonly string[] | undefined): void {
  const misread = "written" in template && conditionProblem(String(template.written));
  if (misread) throw templateError(template, 1, misread, "CONFIG");
  for (const { segments, offset } of parse(template).names) {
    const problem = impossibleName(segments, template.extraNames, earlierSteps);
    if (problem)
      throw templateError(template, template.source.slice(0, offset).split("\n").length, problem, "CONFIG");
  }
}

export function namesOf(template: Template): NameUse["segments"][] {
  return parse(template).names.map(({ segments }) => segments);
}

/** The parts of `scope` that the template can read. For a computed key, as in `env[name]`, that is the whole mapping. */
export function inputsOf(template: Template, scope: object): unknown[] {
  const inputs = parse(template).names.map(({ segments }) => {
    let value: unknown = scope;
    for (const key of segments) {
      if (typeof key === "object" || typeof value !== "object" || value === null) break;
      // The keys that Liquid adds to a list, such as `first` and `size`, depend on the whole list.
      if (!Object.hasOwn(value, key)) return Array.isArray(value) ? value : undefined;
      value = (value as Record<string, unknown>)[key];
    }
    return value;
  });
  return [...new Set(inputs)];
}

export async function renderLiquid(
  template: Template,
  scope: object,
  control: RenderControl,
): Promise<string> {
  const { nodes } = parse(template);
  const tag = control.escape && UNESCAPED_TAG.exec(template.source)?.[1];
  if (tag)
    throw templateError(template, 1, `the tag "${tag}" would skip the encoding here; use {{ … }}`, "CONFIG");
  try {
    return await renderNodes(nodes, scope, control);
  } catch (error) {
    control.signal?.throwIfAborted();
    const missing = /^undefined variable: (.*)$/s.exec(plainMessage(error))?.[1];
    const problem = missing === undefined ? plainMessage(error) : explainMissingName(missing, scope);
    throw templateError(template, lineOf(error), problem, "FAILED");
  }
}

function plainMessage(error: unknown): string {
  return messageOf(error).replace(/, line:\d+, col:\d+$/, "");
}

function lineOf(error: unknown): number {
  return (LiquidError.is(error) ? error.token.getPosition()[0] : undefined) ?? 1;
}

function templateError(template: Template, line: number, problem: string, code: InitErrorCode): InitError {
  const place = template.file === undefined ? template.origin : `${template.file}:${line}`;
  return new InitError(`${place}: ${problem}`, { code });
}
