import type { Endpoint } from "../endpoints.ts";
import type { AgonesError } from "../errors.ts";
import type { GameServer } from "../wire/generated/messages.ts";
import type { Method } from "../wire/schema.ts";

/** Receives a request's results. It is never called before the transport's method has returned. */
export interface Receiver<T> {
  message(message: T): void;
  /** `outcomeUnknown` is true if the request was sent and no definite answer came back. */
  error(error: AgonesError): void;
}

/** A request in progress. */
export interface Exchange {
  /** Whether the request may have reached the sidecar. */
  readonly sent: boolean;
  /** Cancels the request. If it is not sent yet, it never will be. The receiver may still get an error. */
  cancel(): void;
}

/** An open watch stream. */
export interface Watch {
  cancel(): void;
  /** A stream keeps the process alive until it is told otherwise. */
  keepProcessAlive(keep: boolean): void;
}

/**
 * Makes single attempts, and connects on demand. Deadlines, retries and ordering are the client's job. A
 * refused or lost connection is reported as `UNAVAILABLE`.
 */
export interface Transport {
  readonly endpoint: Endpoint;
  /** Called when a connection that `call` used is lost, at the latest when a new one replaces it. */
  onDisconnect?: (() => void) | undefined;
  call<Request, Response>(
    method: Method<Request, Response>,
    request: Partial<Request>,
    receiver: Receiver<Response>,
  ): Exchange;
  /** Delivers a message for each update. The stream always ends with an error. */
  watch(receiver: Receiver<GameServer>): Watch;
  close(): void;
}

/** Starts an exchange once `prerequisite` resolves, unless it is cancelled first. */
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
