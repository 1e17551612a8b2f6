import type { Endpoint } from "../../endpoints.ts";
import type { GameServer } from "../../wire/generated/messages.ts";
import { WatchGameServer } from "../../wire/generated/methods.ts";
import type { Method } from "../../wire/schema.ts";
import { loadError } from "../failures.ts";
import { type Exchange, exchangeAfter, type Receiver, type Transport } from "../transport.ts";
import { nodeSender } from "./node-sender.ts";
import { toHttpRequest } from "./requests.ts";
import { replyHandler, watchHandler } from "./responses.ts";
import type { HttpRequest, ResponseHandler, Sender } from "./sender.ts";

/** The library that sends writes and the watch. */
export type HttpClientName = "undici" | "node";

/**
 * Reads always use node:http. Writes and the watch use undici, unless `node` is chosen. undici is loaded on
 * first use, because loading it takes longer than all the rest of a program that only waits and reads.
 */
export class HttpTransport implements Transport {
  readonly endpoint: Endpoint;
  readonly #node: Sender;
  readonly #client: HttpClientName;
  #undici: Promise<Sender> | undefined;

  constructor(endpoint: Endpoint, client: HttpClientName = "undici") {
    this.#client = client;
    this.endpoint = endpoint;
    this.#node = nodeSender(endpoint);
  }

  call<Request, Response>(
    method: Method<Request, Response>,
    request: Partial<Request>,
    receiver: Receiver<Response>,
  ): Exchange {
    const httpRequest = toHttpRequest(method, request);
    const handler = replyHandler(method.response, receiver);
    if (method.verb === "GET") return this.#node.send(httpRequest, handler);
    return this.#sendWithClient(httpRequest, handler, receiver);
  }

  watch(receiver: Receiver<GameServer>): Exchange {
    return this.#sendWithClient(toHttpRequest(WatchGameServer, {}), watchHandler(receiver), receiver);
  }

  close(): void {
    this.#node.close();
    this.#undici?.then(
      (sender) => sender.close(),
      () => {},
    );
  }

  #sendWithClient(request: HttpRequest, handler: ResponseHandler, receiver: Receiver<never>): Exchange {
    if (this.#client === "node") return this.#node.send(request, handler);
    this.#undici ??= import("./undici-sender.ts").then(
      ({ undiciSender }) => undiciSender(this.endpoint),
      (cause) => Promise.reject(loadError(this.endpoint, cause)),
    );
    return exchangeAfter(this.#undici, receiver, (sender) => sender.send(request, handler));
  }
}
