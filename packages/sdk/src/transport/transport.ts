import type { Endpoint } from "../endpoints.ts";
import type { AgonesError } from "../errors.ts";
import type { GameServer } from "../wire/generated/messages.ts";
import type { Method } from "../wire/schema.ts";

/** Receives one result, never before the transport's method has returned. */
export interface Receiver<T> {
  message(message: T): void;
  /** `outcomeUnknown` is true if the request left and no verdict came back. */
  error(error: AgonesError): void;
}

/** A request under way. */
export interface Exchange {
  /** Whether the request may have reached the sidecar. */
  readonly sent: boolean;
  /** Gives up. A request that has not left never will; the receiver may still hear an error. */
  cancel(): void;
}

/**
 * One attempt at a time, on a connection made when needed. Deadlines, retries and order belong to the
 * client. A connection that is refused or lost is `UNAVAILABLE`.
 */
export interface Transport {
  readonly endpoint: Endpoint;
  call<Request, Response>(
    method: Method<Request, Response>,
    request: Partial<Request>,
    receiver: Receiver<Response>,
  ): Exchange;
  /** Gives a message for each update. The stream always ends with an error. */
  watch(receiver: Receiver<GameServer>): Exchange;
  close(): void;
}

/** Starts an exchange once `prerequisite` is there, unless it is cancelled first. */
export function exchangeAfter<T>(
  prerequisite: Promise<T>,
  receiver: Pick<Receiver<never>, "error">,
  start: (value: T) => Exchange,
): Exchange {
  let cancelled = false;
  let started: Exchange | undefined;
  prerequisite.then((value) => {
    if (!cancelled) started = start(value);
  }, receiver.error);
  return {
    get sent(): boolean {
      return started?.sent ?? false;
    },
    cancel(): void {
      cancelled = true;
      started?.cancel();
    },
  };
}
