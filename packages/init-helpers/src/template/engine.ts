// The Liquid engine, set up to be strict, to read no files, and to stop when asked.
import { setImmediate as nextTurn } from "node:timers/promises";
import { Context, Liquid, type Template as Parsed, Parser, Tokenizer, toValue } from "liquidjs";
import { nowMs } from "../support/deadline.ts";
import { isMapping } from "../support/is-mapping.ts";
import { quotingFilters, scalarText } from "./filters.ts";

export interface RenderControl {
  escape?: ((value: string) => string) | undefined;
  signal?: AbortSignal | undefined;
  /** Each substituted value is added to this list. */
  printed?: string[];
}

const CONTROL = Symbol("control");

/** How long a render may keep timers and signal handlers from running. */
const SLICE_MS = 20;

export const engine = new Liquid({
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

// The engine calls this for the body of each loop and block, and waits for any promise that it yields.
const { renderer } = engine;
const renderBlock = renderer.renderTemplates.bind(renderer);
let sliceEndsAt = 0;
renderer.renderTemplates = function* (nodes, context, emitter) {
  if (nowMs() > sliceEndsAt) {
    yield nextTurn();
    sliceEndsAt = nowMs() + SLICE_MS;
  }
  controlOf(context).signal?.throwIfAborted();
  return yield* renderBlock(nodes, context, emitter);
};

/** Liquid answers `labels.size` with the number of labels when there is no such label. Here that key is missing. */
class StrictContext extends Context {
  override readProperty(...[object, key]: Parameters<Context["readProperty"]>): unknown {
    const isMissing = toValue(key) === "size" && isMapping(object) && !("size" in object);
    return isMissing ? undefined : super.readProperty(object, key);
  }

  /** Filters such as `where` read their items through a spawned context. */
  override spawn(scope?: object): Context {
    return Object.setPrototypeOf(super.spawn(scope), StrictContext.prototype);
  }
}

export function parseNodes(source: string): Parsed[] {
  const tokens = new Tokenizer(source).readTopLevelTokens(engine.options);
  // The parser takes each token with `shift`, which moves all the others in a long array. `pop` moves none.
  return new Parser(engine).parseTokens(Object.assign(tokens.reverse(), { shift: tokens.pop }));
}

export function renderNodes(nodes: Parsed[], scope: object, control: RenderControl): Promise<string> {
  // `increment` and `decrement` write to the scope, so they get a copy.
  const globals = { [CONTROL]: control };
  return engine.render(
    nodes,
    new StrictContext({ ...scope }, engine.options, { globals }, { liquid: engine }),
  );
}

function controlOf({ globals }: Context): RenderControl {
  return (globals as { [CONTROL]?: RenderControl })[CONTROL] ?? {};
}

function printValue(this: { context: Context }, value: unknown): string {
  const text = scalarText(toValue(value));
  const control = controlOf(this.context);
  control.printed?.push(text);
  return control.escape?.(text) ?? text;
}
