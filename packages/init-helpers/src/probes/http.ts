import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import * as v from "valibot";
import { oneOf, section, text } from "../options/fields.ts";
import type { Origin } from "../options/origin.ts";
import { anyHeaders, resolveHeader } from "../options/request-parts.ts";
import { Template } from "../options/values.ts";
import { MIB } from "../support/text-file.ts";
import { defineProbe, probeKeys } from "./definition.ts";
import { describeTarget, type Probe } from "./probe.ts";
import { connectToGame } from "./tcp.ts";

const urlPath = v.pipe(text, v.regex(/^\/[^\s#]*$/, "expected a path such as /healthz, with no spaces or #"));

export const http = defineProbe({
  options: section({
    type: v.literal("http"),
    ...probeKeys,
    /** The path to GET. A status from 200 to 399 passes. */
    path: v.optional(urlPath, "/"),
    /** With `https` the certificate is not checked, as in Kubernetes' own probes. */
    scheme: v.optional(oneOf(["http", "https"]), "http"),
    /** Each value is a template, a secret reference, or `{ prefix, secret }`. */
    headers: v.optional(anyHeaders, {}),
  }),
  protocol: () => "TCP",
  check({ headers }, origin) {
    for (const [name, value] of headers) {
      if (value instanceof Template && value.isLiteral) checkHeader(value.source, origin.at("headers", name));
      if ("prefix" in value) checkHeader(value.prefix, origin.at("headers", name, "prefix"));
    }
  },
  plan: ({ port }) => `http probe of port ${port}`,
  async open({ scheme, path, headers }, context) {
    const resolved: [string, string][] = [];
    for (const [name, value] of headers) {
      const origin = context.origin.at("headers", name);
      resolved.push([name, checkHeader(await resolveHeader(value, context), origin)]);
    }
    return httpProbe(scheme, path, Object.fromEntries(resolved));
  },
});

/** The error does not repeat `value`, which may be a secret. */
function checkHeader(value: string, origin: Origin): string {
  if (/^[\t\x20-\x7e]*$/.test(value)) return value;
  throw origin.error("a header's value must be printable ASCII, with no line break");
}

/**
 * Uses node:http, because loading undici would take the monitor over its memory budget. Each probe has its own
 * connection.
 */
function httpProbe(scheme: string, path: string, headers: Record<string, string>): Probe {
  const { get } = process.getBuiltinModule("node:http");
  const { pathname, search } = new URL(`http://game${path}`);
  // A certificate is not issued for a Pod's IP address, so checking it would always fail.
  const secure = (socket: Socket): Socket =>
    scheme === "https"
      ? process.getBuiltinModule("node:tls").connect({ socket, rejectUnauthorized: false })
      : socket;

  return async (target, signal) => {
    const socket = await connectToGame(target, signal);
    const options = {
      path: pathname + search,
      headers: { host: describeTarget(target), "user-agent": "agones-init", ...headers },
      createConnection: () => secure(socket),
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) =>
      get(options, resolve).on("error", reject),
    );
    let bytes = 0;
    for await (const chunk of response) {
      bytes += chunk.length;
      if (bytes > MIB) throw new Error("the reply is over the limit of 1 MiB");
    }
    const status = response.statusCode ?? 0;
    if (status < 200 || status >= 400) throw new Error(`the status is ${status}`);
    return undefined;
  };
}
