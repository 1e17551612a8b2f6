import { AgonesError, messageOf } from "../errors.ts";

export type ErrorCallback = (error: AgonesError) => unknown;

/** Runs a user's callback, and hands `onThrow` what it throws or rejects with. */
export function callSafely(callback: () => unknown, onThrow: (thrown: unknown) => void): void {
  (async () => callback())().catch(onThrow);
}

export function callbackError(subject: string, thrown: unknown): AgonesError {
  return new AgonesError("UNKNOWN", `${subject} threw: ${messageOf(thrown)}`, { cause: thrown });
}

/** Gives a background error to the user's callback, or makes it a process warning if there is none. */
export function report(error: AgonesError, onError?: ErrorCallback): void {
  if (!onError) process.emitWarning(error.message, "AgonesWarning");
  else
    callSafely(
      () => onError(error),
      (thrown) => report(callbackError("An error callback", thrown)),
    );
}
