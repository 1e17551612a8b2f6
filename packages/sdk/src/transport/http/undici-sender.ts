import type { Dispatcher } from "undici";
// undici's index also loads fetch, WebSocket, caches and mocks, which takes several times as long.
import Pool from "undici/lib/dispatcher/pool.js";
import { authority, type Endpoint } from "../../endpoints.ts";
import { MAX_CONNECTIONS, type Sender } from "./sender.ts";

const HEADERS = ["content-type", "application/json"];

export function undiciSender(endpoint: Endpoint): Sender {
  const pool = new Pool(`http://${authority(endpoint)}`, {
    connections: MAX_CONNECTIONS,
    keepAliveTimeout: 60_000,
    // The client has its own deadlines.
    headersTimeout: 0,
    bodyTimeout: 0,
  });
  return {
    send(request, handler) {
      let controller: Dispatcher.DispatchController | undefined;
      let cancelled = false;
      const exchange = {
        sent: false,
        cancel(): void {
          cancelled = true;
          controller?.abort(new Error("cancelled"));
        },
      };
      pool.dispatch(
        { ...request, headers: request.body === undefined ? undefined : HEADERS },
        {
          onRequestStart(started) {
            controller = started;
            if (cancelled) exchange.cancel();
            else exchange.sent = true;
          },
          onResponseStart: (_, status) => handler.start(status),
          onResponseData: (_, chunk) => handler.data(chunk),
          onResponseEnd: () => handler.end(),
          onResponseError: (_, cause) => handler.error(cause, exchange.sent),
        },
      );
      return exchange;
    },
    close: () => pool.destroy(null, () => {}),
  };
}
