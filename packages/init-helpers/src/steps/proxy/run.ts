import type { PrepareContext, StepContext } from "../../core/contexts.ts";
import { InitError } from "../../support/errors.ts";
import { parseHostPort } from "./host-port.ts";
import type { Options } from "./options.ts";
import { chooseOrigin } from "./origin.ts";
import { ownerOf } from "./owner.ts";
import { Registration } from "./registration.ts";

/** What later steps see as `steps.proxy`. */
export interface ProxyResult {
  endpoint: string;
  host?: string | undefined;
  port?: number | undefined;
  origin: string;
  owner: string;
  key?: string | undefined;
  token?: string | undefined;
}

/** Checks the options, and returns what each attempt runs. */
export async function prepare(
  options: Options,
  context: PrepareContext,
): Promise<(context: StepContext) => Promise<ProxyResult>> {
  const { plan } = context;
  const port = options.port === undefined ? "the first port" : `the port "${options.port}"`;
  if (options.provider === "http") {
    await (await import("./http/check.ts")).checkRequests(options, context);
    const reaping = (await import("./http/reapable.ts")).reapRequests(options);
    if (typeof reaping === "string")
      context.log.warn(`if this Pod dies without release, reap cannot remove its entry: ${reaping}`);
  }
  if (options.provider === "quilkin-annotation") {
    plan(
      `add a routing token of ${options.tokenBytes} bytes to quilkin.dev/tokens, through the Kubernetes API`,
    );
  } else plan(`register ${port} with ${options.apiUrl}`);
  if (options.provider === "http" && !options.find && !options.list)
    plan("read nothing back: there is no find or list");
  plan(`give later steps the endpoint ${JSON.stringify(options.endpoint.source)}`);
  const registration = new Registration(options);
  return (runContext) => run(options, registration, runContext);
}

async function run(options: Options, registration: Registration, context: StepContext): Promise<ProxyResult> {
  const owner = ownerOf(context.gameServer, context.containerEnv);
  const origin = await chooseOrigin(options, context);
  const { key, token, data: entry } = await registration.ensure(owner, origin, context);
  const isHttp = options.provider === "http";
  const scope = isHttp ? { key, origin, entry } : {};
  const endpoint = await context.render(options.endpoint, { scope, refuseSecrets: true });
  if (endpoint.trim() === "")
    throw new InitError(`${options.endpoint.origin}: is empty; give what players dial`);
  const { host, port } = parseHostPort(endpoint) ?? {};
  context.log.info(`${endpoint} leads to ${origin.address}`);
  return {
    endpoint,
    ...(host && { host, port }),
    origin: origin.address,
    owner: owner.mark,
    ...(isHttp ? { key } : { token }),
  };
}
