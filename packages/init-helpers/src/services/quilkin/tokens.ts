import { randomBytes } from "node:crypto";

/** The one key that Quilkin's Agones provider reads. */
export const TOKENS_ANNOTATION = "quilkin.dev/tokens";

/** In standard, padded base64: Quilkin drops any other spelling without a word. */
export function newToken(bytes: number): string {
  return randomBytes(bytes).toString("base64");
}

export function isToken(text: string, bytes: number): boolean {
  const decoded = Buffer.from(text, "base64");
  return decoded.length === bytes && decoded.toString("base64") === text;
}

export function splitTokens(annotation: string | undefined): string[] {
  return (annotation ?? "").split(",").filter((token) => token !== "");
}
