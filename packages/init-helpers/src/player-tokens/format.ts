export const FORMAT_VERSION = 1;
export const ALGORITHM = "HS256";

/** The claims that the format itself sets. */
export const RESERVED_CLAIMS = ["ver", "aud", "sub", "iat", "exp", "jti"];

/** An absent UID or secret must never mean "any server". */
export function requireText(name: string, value: unknown): asserts value is string {
  if (typeof value !== "string" || value === "")
    throw new TypeError(`${name} must be text that is not empty`);
}
