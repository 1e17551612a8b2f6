import type { Exchange } from "../transport.ts";

export interface HttpRequest {
  method: "GET" | "POST" | "PUT" | "PATCH";
  path: string;
  body?: string;
}

export interface ResponseHandler {
  start(status: number): void;
  data(chunk: Buffer): void;
  end(): void;
  error(cause: unknown, sent: boolean): void;
}

/** An HTTP/1.1 client with no timeouts. It keeps its own connections, so that no proxy setting applies. */
export interface Sender {
  send(request: HttpRequest, handler: ResponseHandler): Exchange;
  close(): void;
}

/** Further requests queue, so that a burst cannot use up file descriptors. */
export const MAX_CONNECTIONS = 64;
