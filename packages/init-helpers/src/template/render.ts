import { isDeepStrictEqual } from "node:util";
import type { Template } from "../options/values.ts";
import { InitError } from "../support/errors.ts";
import type { Redactor } from "../support/redactor.ts";

export interface RenderOptions {
  /** More names for the template to see. */
  scope?: Record<string, unknown>;
  /** Applied to each substituted value, such as `encodeURIComponent`. It may throw to refuse one. */
  escape?: (value: string) => string;
  /** Fails if the text would hold a secret or be derived from one. Default: false. */
  refuseSecrets?: boolean;
  /** Makes the text a secret too, if a filter has disguised one in it. Default: false. */
  trackSecrets?: boolean;
}

interface RenderSetting {
  signal?: AbortSignal | undefined;
  /** A rehearsal supplies the fields of replies that it never got, and follows what is made from them. */
  rehearsal?:
    | { fill(scope: object, names: unknown[][]): void; noteDerived(text: string, inputs: unknown): void }
    | undefined;
}

/** Shorter text, such as a length or `false`, reveals no secret, and masking it would also mask unrelated text. */
const MIN_TRACKED_LENGTH = 6;

/** Fails with a config error on wrong syntax, or on a name that cannot exist. */
export async function checkTemplate(template: Template, earlierSteps?: readonly string[]): Promise<void> {
  if (!template.isLiteral) (await import("./liquid.ts")).checkLiquid(template, earlierSteps);
}

/** The engine is loaded only for text that uses it. */
export async function renderTemplate(
  template: Template,
  baseScope: object,
  redactor: Redactor,
  options: RenderOptions & RenderSetting = {},
): Promise<string> {
  const liquid = template.isLiteral ? undefined : await import("./liquid.ts");
  // An undo renders after its step's signal has aborted, so only an abort from now on stops the work.
  const signal = options.signal?.aborted ? undefined : options.signal;
  const render = async (scope: object): Promise<string> =>
    liquid?.renderLiquid(template, scope, { escape: options.escape, signal }) ?? template.source;
  const scope = { ...baseScope, ...options.scope };
  if (liquid) options.rehearsal?.fill(scope, liquid.namesOf(template));
  const text = await render(scope);
  if (liquid && text.length >= MIN_TRACKED_LENGTH)
    options.rehearsal?.noteDerived(text, liquid.inputsOf(template, scope));
  // A filter such as `sha256` can disguise a secret. To detect that, render with the secrets masked and compare.
  // A template that prints the time differs too, so it is also rendered again unmasked, to rule that out.
  const disguisesSecret = async (): Promise<boolean> => {
    const inputs = liquid?.inputsOf(template, scope) ?? [];
    if (isDeepStrictEqual(redactor.data(inputs), inputs)) return false;
    try {
      return (await render(redactor.data(scope))) !== redactor.text(text) && (await render(scope)) === text;
    } catch {
      signal?.throwIfAborted();
      // The template fails on the masked value, so its text depends on the secret.
      return true;
    }
  };
  if (options.trackSecrets && text.length >= MIN_TRACKED_LENGTH && (await disguisesSecret()))
    redactor.add(text);
  if (options.refuseSecrets && (redactor.holdsSecret(text) || (await disguisesSecret()))) {
    const fix = "export it to agones.env with the env step instead";
    throw new InitError(
      `${template.origin}: the value holds a secret, and others could read it here; ${fix}`,
    );
  }
  return text;
}
