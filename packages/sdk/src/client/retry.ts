import { AgonesError } from "../errors.ts";
import type { Scope } from "./scope.ts";

/** The sidecar is local and has one client, so a long backoff would only delay the recovery. */
const BACKOFF = { retries: Infinity, minTimeout: 10, maxTimeout: 75, factor: 2 };

/** Repeats `attempt` while its error is retryable, until the scope ends. p-retry loads at the first failure. */
export async function retry<T>(
  scope: Scope,
  attempt: () => Promise<T>,
  isRetryable: (error: AgonesError) => boolean,
): Promise<T> {
  const shouldRetry = ({ error }: { error: unknown }): boolean => {
    if (scope.reason || !(error instanceof AgonesError) || !isRetryable(error)) return false;
    scope.lastFailure = error;
    return true;
  };
  try {
    return await attempt();
  } catch (error) {
    if (!shouldRetry({ error })) throw error;
  }
  const { default: pRetry } = await import("p-retry");
  const controller = new AbortController();
  const unregister = scope.onEnd(() => controller.abort(scope.reason));
  return pRetry(attempt, { ...BACKOFF, shouldRetry, signal: controller.signal }).finally(unregister);
}
