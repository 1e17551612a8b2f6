export const FORMAT_VERSION = 1;
export const ALGORITHM = "HS256";

/** The claims that the format itself sets. */
export const RESERVED_CLAIMS = ["ver", "aud", "sub", "iat", "exp", "jti"];

/** Rejects a missing value, so that a missing UID or secret can never make a token valid on every server. */
export function requireText(name: string, value: unknown): asserts value is string {
  if (typeof value !== "string" || value === "") throw new TypeError(`${name} must be a non-empty string`);
}
