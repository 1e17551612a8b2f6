import type { Transport } from "../transport/transport.ts";
import type { Method } from "../wire/schema.ts";
import type { Scope } from "./scope.ts";

/** Sends a request once, with no retry. `onAbandoned` runs if the scope ends after the request was sent. */
export function attempt<Request, Response>(
  transport: Transport,
  scope: Scope,
  method: Method<Request, Response>,
  request: Partial<Request>,
  onAbandoned?: () => void,
): Promise<Response> {
  return scope.wait<Response>((message, error) => {
    const exchange = transport.call(method, request, { message, error });
    return (answered) => {
      if (answered) return;
      if (scope.reason && exchange.sent) onAbandoned?.();
      exchange.cancel();
    };
  });
}
