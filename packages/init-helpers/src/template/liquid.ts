import { type Context, Liquid, LiquidError, type Template as Parsed, toValue } from "liquidjs";
import type { Template } from "../options/values.ts";
import { InitError, type InitErrorCode, messageOf } from "../support/errors.ts";
import { closest } from "../support/suggest.ts";
import { quotingFilters, scalarText } from "./filters.ts";
import { explainMissingName, impossibleName } from "./names.ts";

type Escape = (value: string) => string;

const ESCAPE = Symbol("escape");

const engine = new Liquid({
  strictVariables: true,
  strictFilters: true,
  // `if` and `default` may ask about a name that is absent.
  lenientIf: true,
  // No template may read a file through `include` or `render`.
  templates: {},
  // With no locale, the engine asks Intl, which is slow to load and differs between images.
  locale: "en-US",
  renderLimit: 10_000,
  memoryLimit: 100_000_000,
  outputEscape: printValue as (value: unknown) => string,
});
for (const [name, filter] of Object.entries(quotingFilters)) {
  engine.registerFilter(name, (value: unknown) => filter(toValue(value)));
}

// Liquid's own `raw` skips `printValue`, and with it the caller's escaping.
engine.registerFilter("raw", (value: unknown) => value);

/** These tags also print without calling `printValue`. */
const UNESCAPED_TAG = /\{%-?\s*(echo|cycle|liquid)\b/;

function printValue(this: { context: Context }, value: unknown): string {
  const text = scalarText(toValue(value));
  return (this.context.globals as { [ESCAPE]?: Escape })[ESCAPE]?.(text) ?? text;
}

const parsed = new WeakMap<Template, Parsed[]>();

function parse(template: Template): Parsed[] {
  try {
    const nodes = parsed.get(template) ?? engine.parse(template.source);
    parsed.set(template, nodes);
    return nodes;
  } catch (error) {
    const filter = /^undefined filter: ([^,]+)/.exec(messageOf(error))?.[1];
    const match = filter && closest(filter, Object.keys(engine.filters));
    const problem = `${plainMessage(error)}${match ? `; did you mean "${match}"?` : ""}`;
    throw templateError(template, lineOf(error), problem, "CONFIG");
  }
}

/** Checks syntax, and the names that can be known without a GameServer. */
export function checkLiquid(template: Template, earlierSteps: readonly string[] | undefined): void {
  const { globals } = engine.analyzeSync(parse(template), { partials: false });
  for (const variable of Object.values(globals).flat()) {
    const problem = impossibleName(variable.segments, template.extraNames, earlierSteps);
    if (problem) throw templateError(template, variable.location.row, problem, "CONFIG");
  }
}

/** The parts of `scope` that the template can read. For a computed key, as in `env[name]`, that is the whole mapping. */
export function inputsOf(template: Template, scope: object): unknown[] {
  const { globals } = engine.analyzeSync(parse(template), { partials: false });
  return Object.values(globals)
    .flat()
    .map(({ segments }) => {
      let value: unknown = scope;
      for (const key of segments) {
        if (typeof key === "object" || typeof value !== "object" || value === null) break;
        // The keys that Liquid adds to a list, such as `first` and `size`, depend on the whole list.
        if (!Object.hasOwn(value, key)) return Array.isArray(value) ? value : undefined;
        value = (value as Record<string, unknown>)[key];
      }
      return value;
    });
}

export function renderLiquid(template: Template, scope: object, escapeValue?: Escape): string {
  const nodes = parse(template);
  const tag = escapeValue && UNESCAPED_TAG.exec(template.source)?.[1];
  if (tag)
    throw templateError(template, 1, `the tag "${tag}" would skip the encoding here; use {{ … }}`, "CONFIG");
  try {
    // `increment` and `decrement` write to the scope, so they get a copy.
    return engine.renderSync(nodes, { ...scope }, { globals: { [ESCAPE]: escapeValue } });
  } catch (error) {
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
