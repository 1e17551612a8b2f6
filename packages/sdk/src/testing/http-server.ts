import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { AgonesError, type AgonesErrorCode, codeNumber, invalidArgument, messageOf } from "../errors.ts";
import * as methods from "../wire/generated/methods.ts";
import { fromJson, toJson } from "../wire/json.ts";
import type { Message, Method } from "../wire/schema.ts";
import type { Dispatcher, Responder } from "./dispatcher.ts";
import type { CallName } from "./types.ts";

const HTTP_STATUS: Partial<Record<AgonesErrorCode, number>> = {
  INVALID_ARGUMENT: 400,
  FAILED_PRECONDITION: 400,
  OUT_OF_RANGE: 400,
  UNAUTHENTICATED: 401,
  PERMISSION_DENIED: 403,
  NOT_FOUND: 404,
  ALREADY_EXISTS: 409,
  ABORTED: 409,
  RESOURCE_EXHAUSTED: 429,
  CANCELLED: 499,
  UNIMPLEMENTED: 501,
  UNAVAILABLE: 503,
  DEADLINE_EXCEEDED: 504,
};

const ROUTES = Object.values<Method>(methods).map((method) => ({
  method,
  pattern: new RegExp(`^${method.path.replace(/\{(\w+)\}/, "(?<$1>[^/]+)")}$`),
}));

/** The sidecar's HTTP gateway. */
export function createHttpServer(dispatcher: Dispatcher): Server {
  // Like the real gateway, it never closes an idle connection.
  return createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const chunks: Buffer[] = [];
    request.on("data", (chunk: Buffer) => chunks.push(chunk));
    request.on("end", () => {
      try {
        serve(dispatcher, request, Buffer.concat(chunks).toString(), response);
      } catch (error) {
        sendError(response, error instanceof AgonesError ? error : invalidArgument(messageOf(error)));
      }
    });
  });
}

function serve(
  dispatcher: Dispatcher,
  request: IncomingMessage,
  body: string,
  response: ServerResponse,
): void {
  const path = decodeURIComponent((request.url ?? "").replace(/\?.*/, ""));
  const matches = ROUTES.filter(({ pattern }) => pattern.test(path));
  if (matches.length === 0) throw new AgonesError("NOT_FOUND", "Not Found");
  const route = matches.find(({ method }) => method.verb === request.method);
  if (!route) throw new AgonesError("UNIMPLEMENTED", "Method Not Allowed");
  const { method, pattern } = route;
  if (method === methods.Health && body === "") {
    response.writeHead(400).end();
    return;
  }
  const fields: Message = JSON.parse(body || "{}");
  const payload = { ...fields, ...pattern.exec(path)?.groups };
  const json = method.payload
    ? { [method.payload]: payload, update_mask: { paths: Object.keys(fields) } }
    : payload;
  dispatcher.dispatch(
    {
      method: method.name as CallName,
      request: fromJson(method.request, json) as Message,
      transport: "http",
    },
    responder(method, response),
  );
}

function responder(method: Method, response: ServerResponse): Responder {
  return {
    send(message) {
      const json = toJson(method.response, message);
      // The gateway writes an absent message as null.
      if (json.status) (json.status as Message).players ??= null;
      if (!response.headersSent) response.setHeader("content-type", "application/json");
      if (method === methods.WatchGameServer) response.write(`${JSON.stringify({ result: json })}\n`);
      else response.end(JSON.stringify(json));
    },
    fail: (error) => sendError(response, error),
    cut: () => void response.destroy(),
    onClose: (listener) => void response.on("close", listener),
  };
}

function sendError(response: ServerResponse, { code, message }: AgonesError): void {
  response.writeHead(HTTP_STATUS[code] ?? 500, { "content-type": "application/json" });
  response.end(JSON.stringify({ code: codeNumber(code), message, details: [] }));
}
