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

/**
 * Reads go through node:http. Writes and the watch go through undici, which is loaded on first use:
 * it costs more to start than all the rest of a program that only waits for the sidecar and reads.
 */
export class HttpTransport implements Transport {
  readonly endpoint: Endpoint;
  readonly #reader: Sender;
  #undici: Promise<Sender> | undefined;

  constructor(endpoint: Endpoint) {
    this.endpoint = endpoint;
    this.#reader = nodeSender(endpoint);
  }

  call<Request, Response>(
    method: Method<Request, Response>,
    request: Partial<Request>,
    receiver: Receiver<Response>,
  ): Exchange {
    const httpRequest = toHttpRequest(method, request);
    const handler = replyHandler(method.response, receiver);
    if (method.verb === "GET") return this.#reader.send(httpRequest, handler);
    return this.#sendWithUndici(httpRequest, handler, receiver);
  }

  watch(receiver: Receiver<GameServer>): Exchange {
    return this.#sendWithUndici(toHttpRequest(WatchGameServer, {}), watchHandler(receiver), receiver);
  }

  close(): void {
    this.#reader.close();
    this.#undici?.then(
      (sender) => sender.close(),
      () => {},
    );
  }

  #sendWithUndici(request: HttpRequest, handler: ResponseHandler, receiver: Receiver<never>): Exchange {
    this.#undici ??= import("./undici-sender.ts").then(
      ({ undiciSender }) => undiciSender(this.endpoint),
      (cause) => Promise.reject(loadError(this.endpoint, cause)),
    );
    return exchangeAfter(this.#undici, receiver, (sender) => sender.send(request, handler));
  }
}
