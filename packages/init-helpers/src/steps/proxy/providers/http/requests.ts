// Turns a request's templates into a request, encoding each value for its place in the URL, a header or the body.

import type { BaseContext } from "../../../../core/contexts.ts";
import { encodeForUrl, renderHeaders } from "../../../../options/request-parts.ts";
import { Template } from "../../../../options/values.ts";
import { type Reply, request, statusError } from "../../../../services/http/index.ts";
import { InitError } from "../../../../support/errors.ts";
import { isMapping } from "../../../../support/is-mapping.ts";
import { parseJson } from "../../../../support/parse-json.ts";
import { Redactor } from "../../../../support/redactor.ts";
import { MIB } from "../../../../support/text-file.ts";
import { renderTemplate } from "../../../../template/render.ts";
import { type HttpOptions, type JsonTemplate, NUMBER_KEY, type RequestTemplate } from "./options.ts";

const MAX_DETAIL_LENGTH = 300;

export type Render = (template: Template, escapeValue?: (value: string) => string) => Promise<string>;

/** Renders with `names` and the container's own variables, which are the same in `run`, `release` and `reap`. */
export function envRenderer(context: BaseContext, names: object): Render {
  const scope = { env: context.visibleEnv(), ...names };
  return (template, escapeValue) => renderTemplate(template, scope, new Redactor(), { escape: escapeValue });
}

/** An empty value could make a removal match every entry, so this refuses one anywhere in the request. */
export function refusingEmpty(render: Render): Render {
  return (template, escapeValue = String) =>
    render(template, (value) => {
      if (value.trim() === "") throw new Error("a value is empty, so the request could remove every entry");
      return escapeValue(value);
    });
}

/** Resolves to the reply, whatever its status. */
export async function sendRequest(
  options: HttpOptions,
  context: BaseContext,
  { method, path, headers, json, form }: RequestTemplate,
  render: Render,
  idempotent: boolean,
): Promise<Reply> {
  const { secret } = context;
  return request(context, {
    url: options.apiUrl + (await render(path, encodeForUrl)),
    method,
    headers: {
      accept: "application/json",
      ...(await renderHeaders(options.headers, { secret, render: envRenderer(context, {}) })),
      ...(await renderHeaders(headers, { secret, render })),
    },
    json: json === undefined ? undefined : await renderJson(json, render),
    form: form && ((await renderMapping(form, render)) as Record<string, string>),
    idempotent,
    // A server may redirect an unusual path to the whole collection, where a DELETE would remove every entry.
    followRedirects: false,
    maxBytes: 64 * MIB,
  });
}

/** The parsed body, or undefined if it is not JSON. It throws on an error status, or on `"success": false`. */
export function acceptedBody(reply: Reply): unknown {
  const body = parseJson(quoteLongIntegers(reply.text));
  const refused = isMapping(body) && body.success === false;
  if (reply.ok && !refused) return body;
  const advice = reply.status === 401 || reply.status === 403 ? "check the credentials in headers" : "";
  const detail = [excerpt(reply.text), advice].filter(Boolean).join("; ");
  throw reply.ok ? new InitError(`${reply.label}: the proxy refused: ${detail}`) : statusError(reply, detail);
}

/**
 * JSON.parse would round an id above 2^53, which would then name another entry. A string's closing quote is
 * optional here, since looking for it again from each escaped quote of a cut reply would take quadratic time.
 */
function quoteLongIntegers(json: string): string {
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*/g, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token,
  );
}

/** The body may echo a secret, and half a secret would not be masked, so the cut falls between words. */
function excerpt(body: string): string {
  const text = body.trim().replace(/\s+/g, " ");
  if (text.length <= MAX_DETAIL_LENGTH) return text;
  return `${text.slice(0, MAX_DETAIL_LENGTH).replace(/[^ "]*$/, "")}…`;
}

async function renderJson(json: JsonTemplate, render: Render): Promise<unknown> {
  if (json instanceof Template) return render(json);
  if (Array.isArray(json)) return Promise.all(json.map((item) => renderJson(item, render)));
  if (!(json instanceof Map)) return json;
  const number = json.get(NUMBER_KEY);
  if (!(number instanceof Template)) return renderMapping(json, render);
  const digits = await render(number);
  if (Number.isFinite(Number(digits)) && String(Number(digits)) === digits) return Number(digits);
  throw new InitError(
    `${number.origin}: ${JSON.stringify(digits)} is not a plain JSON number; write it like 7777 or 1.5`,
  );
}

async function renderMapping(mapping: Map<string, JsonTemplate>, render: Render): Promise<object> {
  const entries = [...mapping].map(async ([key, value]) => [key, await renderJson(value, render)]);
  return Object.fromEntries(await Promise.all(entries));
}
