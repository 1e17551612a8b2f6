import { invalidArgument, quote } from "../../errors.ts";
import { toJson } from "../../wire/json.ts";
import type { Message, Method } from "../../wire/schema.ts";
import type { HttpRequest } from "./sender.ts";

/** Fills the route's path from the payload; the other fields make the body. */
export function toHttpRequest<Request>(method: Method<Request>, request: Partial<Request>): HttpRequest {
  const json = toJson(method.request, request);
  const payload = method.payload ? (json[method.payload] as Message) : json;
  const path = method.path.replace(/\{(\w+)\}/, (_, field: string) => {
    const value = payload[field] as string;
    payload[field] = undefined;
    if (!value.includes("/")) return encodeURIComponent(value);
    // The gateway decodes the path before routing, so even a slash encoded as %2F fails.
    throw invalidArgument(
      `the sidecar's HTTP routes do not support the slash in ${quote(value)}. Connect with gRPC`,
    );
  });
  return { method: method.verb, path, body: method.verb === "GET" ? undefined : JSON.stringify(payload) };
}
