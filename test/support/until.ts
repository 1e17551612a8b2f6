import { setTimeout as sleep } from "node:timers/promises";

/** Polls until `check` returns a truthy value, and returns that value. */
export async function until(check, timeoutMs = 15_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const value = await check();
    if (value) return value;
    if (Date.now() > deadline)
      throw new Error(`this condition was still false after ${timeoutMs} ms: ${check}`);
    await sleep(10);
  }
}
