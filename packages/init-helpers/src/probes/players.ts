import type { Players } from "./probe.ts";

const MAX_COUNT = 2 ** 31 - 1;

/** Makes a count from numbers or digits. Undefined if `count` is anything else, which must never be read as 0. */
export function playersFrom(count: unknown, capacity: unknown): Players | undefined {
  const known = toCount(count);
  return known === undefined ? undefined : { count: known, capacity: toCount(capacity) };
}

function toCount(value: unknown): number | undefined {
  const isDigits = (typeof value === "number" || typeof value === "string") && /^\d+$/.test(String(value));
  return isDigits && Number(value) <= MAX_COUNT ? Number(value) : undefined;
}
