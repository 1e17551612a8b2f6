import { AgonesError } from "#sdk";
import { sleep } from "./deadline.ts";
import { formatDuration } from "./duration.ts";
import { messageOf } from "./errors.ts";
import type { Logger } from "./log.ts";

export interface RetryOptions {
  retries: number;
  signal: AbortSignal;
  log: Logger;
  /** The first pause lasts one to two times this; each later one doubles, up to 10 to 20 s. Default: 250. */
  firstPauseMs?: number;
}

const MAX_PAUSE_MS = 10_000;

/** Whether the sidecar was away or slow, as opposed to refusing. */
export function isSidecarOutage(error: unknown): error is AgonesError {
  return error instanceof AgonesError && (error.code === "UNAVAILABLE" || error.code === "DEADLINE_EXCEEDED");
}

/** Whether another attempt can pass, and is safe. */
export function isRetryable(error: unknown): boolean {
  if (isSidecarOutage(error)) return !error.outcomeUnknown;
  return (error as { retryable?: unknown } | null | undefined)?.retryable === true;
}

/** Carries any thrown value through p-retry, which has its own rules for TypeErrors and non-errors. */
class FailedAttempt extends Error {}

/** Repeats `attempt` while it fails with an error that can pass, with backoff and jitter. */
export async function retry<T>(attempt: (number: number) => Promise<T>, options: RetryOptions): Promise<T> {
  const { retries, signal, log, firstPauseMs = 250 } = options;
  const { default: pRetry } = await import("p-retry");
  try {
    signal.throwIfAborted();
    return await pRetry(
      (number) => attempt(number).catch((cause: unknown) => Promise.reject(new FailedAttempt("", { cause }))),
      {
        retries,
        // The pause is taken below: p-retry's own knows no Retry-After, and loses its jitter at the cap.
        minTimeout: 0,
        async shouldRetry({ error: { cause }, attemptNumber }) {
          if (signal.aborted || !isRetryable(cause)) return false;
          const backoffMs =
            Math.min(firstPauseMs * 2 ** (attemptNumber - 1), MAX_PAUSE_MS) * (1 + Math.random());
          const pauseMs = ((cause as { retryAfterMs?: number }).retryAfterMs ?? 0) + backoffMs;
          log.warn(
            `attempt ${attemptNumber} failed, next in ${formatDuration(pauseMs)}: ${messageOf(cause)}`,
          );
          await sleep(pauseMs, signal);
          return true;
        },
      },
    );
  } catch (error) {
    throw error instanceof FailedAttempt ? error.cause : error;
  }
}
