// The table of proxy providers. No other code knows a provider by its name.
import { type Field, tagged } from "../../../options/fields.ts";
import type { Provider } from "../provider.ts";
import { http } from "./http/index.ts";
import { quilkinAnnotation } from "./quilkin-annotation.ts";
import { quilkinHttp } from "./quilkin-http.ts";

const providers = withMatchingNames({
  "quilkin-annotation": quilkinAnnotation,
  "quilkin-http": quilkinHttp,
  http,
});

type Providers = typeof providers;

/** Makes the compiler check that each entry is a provider, and that its `provider` option is its name here. */
function withMatchingNames<
  Table extends { [Name in keyof Table]: Provider & { options: Field<unknown, { provider: Name }> } },
>(table: Table): Table {
  return table;
}

const schemas = Object.fromEntries(Object.entries(providers).map(([name, { options }]) => [name, options]));

export const optionsSchema = tagged(
  "provider",
  schemas as { [Name in keyof Providers]: Providers[Name]["options"] },
);

export function providerFor({ provider }: { provider: keyof Providers }): Provider {
  return providers[provider];
}
