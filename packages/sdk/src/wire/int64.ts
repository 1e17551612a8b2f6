import type { Int64 } from "../game-server.ts";

export function toInt64(value: bigint): Int64 {
  const number = Number(value);
  return Number.isSafeInteger(number) ? number : String(value);
}

/** Returns the canonical form of an int64, or undefined if `value` is not an exact integer in that range. */
export function parseInt64(value: unknown): Int64 | undefined {
  if (typeof value === "number") return Number.isSafeInteger(value) ? value + 0 : undefined;
  if (typeof value !== "bigint" && (typeof value !== "string" || !/^-?\d{1,19}$/.test(value)))
    return undefined;
  const exact = BigInt(value);
  return BigInt.asIntN(64, exact) === exact ? toInt64(exact) : undefined;
}
