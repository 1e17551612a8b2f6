// What a step needs to put users' text into a request: its headers, and the values in its URL.
import * as v from "valibot";
import { InitError } from "../support/errors.ts";
import { isMapping } from "../support/is-mapping.ts";
import { choice, type Field, mapOf, secret, section, template, text } from "./fields.ts";
import { Secret, Template } from "./values.ts";

export const headerName: Field<string> = v.pipe(
  v.string(),
  v.regex(/^[\w!#$%&'*+.^`|~-]+$/, "is no header name; use letters, digits and -"),
  v.check(
    (name) => !/^(host|content-length|transfer-encoding|connection)$/i.test(name),
    "this header is set for you; remove it",
  ),
);

const prefixed = section({
  /** Stands before the secret, such as `"Bearer "`. */
  prefix: text,
  secret,
});

export const headers = mapOf(
  choice({ template, secret, prefixed }, (input) => {
    if (!isMapping(input)) return "template";
    return "prefix" in input || "secret" in input ? "prefixed" : "secret";
  }),
  headerName,
);

export interface HeaderTools {
  render(template: Template): Promise<string>;
  secret(source: Secret): string;
}

/** By lower-case name. */
export async function renderHeaders(
  given: v.InferOutput<typeof headers>,
  tools: HeaderTools,
): Promise<Record<string, string>> {
  const rendered = new Map<string, string>();
  for (const [name, value] of given) {
    if (value instanceof Template) rendered.set(name.toLowerCase(), await headerValue(value, tools));
    else if (value instanceof Secret) rendered.set(name.toLowerCase(), tools.secret(value));
    else rendered.set(name.toLowerCase(), value.prefix + tools.secret(value.secret));
  }
  return Object.fromEntries(rendered);
}

async function headerValue(source: Template, tools: HeaderTools): Promise<string> {
  const value = await tools.render(source);
  if (!/^[ \t]|[ \t]$|[^\t\P{Cc}]/u.test(value)) return value;
  throw new InitError(
    `${source.origin}: a header cannot hold a line break or a control character, or start or end with a space`,
  );
}

/** Some servers decode `%2F` before they route, so the parts between slashes count too. */
export function encodeForUrl(value: string): string {
  if (/^[\s/\\]*$/.test(value) || value.split(/[/\\]/).some((part) => part === "." || part === "..")) {
    throw new Error(`${JSON.stringify(value)} cannot stand in a URL: it would name another resource`);
  }
  return encodeURIComponent(value);
}
