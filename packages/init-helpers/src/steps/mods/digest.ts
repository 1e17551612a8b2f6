import { createHash } from "node:crypto";
import { open } from "node:fs/promises";
import { MIB } from "../../support/text-file.ts";
import type { Algorithm, Digest } from "./mod.ts";

/** A hash of `parts` that is safe to use as a file name. */
export function keyOf(...parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 32);
}

export async function digestOf(path: string, algorithm: Algorithm, signal: AbortSignal): Promise<Digest> {
  const hash = createHash(algorithm);
  const buffer = Buffer.allocUnsafe(MIB);
  const file = await open(path);
  try {
    for (;;) {
      signal.throwIfAborted();
      const { bytesRead } = await file.read(buffer, 0, buffer.length);
      if (bytesRead === 0) return { algorithm, hex: hash.digest("hex") };
      hash.update(buffer.subarray(0, bytesRead));
    }
  } finally {
    await file.close();
  }
}

export async function hasDigest(path: string, digest: Digest, signal: AbortSignal): Promise<boolean> {
  return (await digestOf(path, digest.algorithm, signal)).hex === digest.hex;
}
