import { AgonesError, messageOf } from "../errors.ts";

export type ErrorCallback = (error: AgonesError) => unknown;

/** Runs a user's callback, and passes anything that it throws or rejects with to `onThrow`. */
export function callSafely(callback: () => unknown, onThrow: (thrown: unknown) => void): void {
  (async () => callback())().catch(onThrow);
}

export function callbackError(subject: string, thrown: unknown): AgonesError {
  return new AgonesError("UNKNOWN", `${subject} threw: ${messageOf(thrown)}`, { cause: thrown });
}

/** Passes a background error to the user's callback, or emits a process warning if there is no callback. */
export function report(error: AgonesError, onError?: ErrorCallback): void {
  if (!onError) process.emitWarning(error.message, "AgonesWarning");
  else
    callSafely(
      () => onError(error),
      (thrown) => report(callbackError("An error callback", thrown)),
    );
}
