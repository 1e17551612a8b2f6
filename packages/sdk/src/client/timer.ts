const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

/** `setTimeout` for any delay, `Infinity` included. Returns the function that cancels it. */
export function startTimer(delayMs: number, fire: () => void): () => void {
  let timer: NodeJS.Timeout;
  const arm = (leftMs: number): void => {
    timer =
      leftMs > LONGEST_TIMEOUT_MS
        ? setTimeout(arm, LONGEST_TIMEOUT_MS, leftMs - LONGEST_TIMEOUT_MS)
        : setTimeout(fire, leftMs);
  };
  arm(delayMs);
  return () => clearTimeout(timer);
}

/** Monotonic milliseconds. `performance.now()` gives the same, but loads another module. */
export function nowMs(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}

export function formatDuration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)}ms` : `${Math.round(ms / 100) / 10}s`;
}
