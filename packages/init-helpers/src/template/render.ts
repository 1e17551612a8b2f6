import type { Template } from "../config/values.ts";
import { InitError } from "../support/errors.ts";
import type { Redactor } from "../support/redactor.ts";

export interface RenderOptions {
  /** More names for the template to see. */
  scope?: Record<string, unknown>;
  /** Applied to each substituted value, such as `encodeURIComponent`. It may throw to refuse one. */
  escape?: (value: string) => string;
  /** Fails if the text would hold a secret or be derived from one. Default: false. */
  refuseSecrets?: boolean;
}

/** Fails with a config error on wrong syntax, or on a name that cannot exist. */
export async function checkTemplate(template: Template, earlierSteps?: readonly string[]): Promise<void> {
  if (!template.isLiteral) (await import("./liquid.ts")).checkLiquid(template, earlierSteps);
}

/** The engine is loaded only for text that uses it. */
export async function renderTemplate(
  template: Template,
  baseScope: object,
  redactor: Redactor,
  options: RenderOptions = {},
): Promise<string> {
  const liquid = template.isLiteral ? undefined : await import("./liquid.ts");
  const render = (scope: object): string =>
    liquid?.renderLiquid(template, scope, options.escape) ?? template.source;
  const scope = { ...baseScope, ...options.scope };
  const text = render(scope);
  if (!options.refuseSecrets) return text;
  // A filter can disguise a secret, but then masking the secret changes the text. So can the clock: render again.
  const derived = (): boolean => render(redactor.data(scope)) !== text && render(scope) === text;
  if (redactor.holdsSecret(text) || (liquid && derived())) {
    const fix = "export it to agones.env with the env step instead";
    throw new InitError(
      `${template.origin}: the value holds a secret, and others could read it here; ${fix}`,
    );
  }
  return text;
}
