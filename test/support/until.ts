import { setTimeout as sleep } from "node:timers/promises";

/** Polls until `check` gives something truthy, and returns that. */
export async function until(check, timeoutMs = 15_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const value = await check();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`never became true: ${check}`);
    await sleep(10);
  }
}
