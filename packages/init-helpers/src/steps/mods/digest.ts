import { createHash } from "node:crypto";
import { chunksOf } from "./files.ts";
import type { Algorithm, Digest } from "./mod.ts";

/** A hash of `parts` that is safe to use as a file name. */
export function keyOf(...parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 32);
}

export async function digestOf(path: string, algorithm: Algorithm, signal: AbortSignal): Promise<Digest> {
  const hash = createHash(algorithm);
  for await (const chunk of chunksOf(path, signal)) hash.update(chunk);
  return { algorithm, hex: hash.digest("hex") };
}

export async function hasDigest(path: string, digest: Digest, signal: AbortSignal): Promise<boolean> {
  return (await digestOf(path, digest.algorithm, signal)).hex === digest.hex;
}
