// The table of proxy providers. No other code knows a provider by its name.
import { tagged } from "../../../options/fields.ts";
import type { Provider } from "../provider.ts";
import { http } from "./http/index.ts";
import { quilkinAnnotation } from "./quilkin-annotation.ts";
import { quilkinHttp } from "./quilkin-http.ts";

/** Each provider's `provider` option must be its name here. */
const providers = { "quilkin-annotation": quilkinAnnotation, "quilkin-http": quilkinHttp, http };

type Providers = typeof providers;

const schemas = Object.fromEntries(Object.entries(providers).map(([name, { options }]) => [name, options]));

export const optionsSchema = tagged(
  "provider",
  schemas as { [Name in keyof Providers]: Providers[Name]["options"] },
);

export function providerFor({ provider }: { provider: keyof Providers }): Provider {
  return providers[provider];
}
