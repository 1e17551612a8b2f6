import { hkdfSync } from "node:crypto";
import { FORMAT_VERSION, requireText } from "./format.ts";

const MIN_MASTER_KEY_LENGTH = 32;

/**
 * Derives the secret that one GameServer verifies tokens with, as 64 hex digits. White space around the
 * master key is ignored.
 * @throws TypeError if the master key has fewer than 32 characters, or the UID is empty.
 */
export function deriveSecret(masterKey: string, gameServerUid: string): string {
  requireText("masterKey", masterKey);
  requireText("gameServerUid", gameServerUid);
  const key = masterKey.trim();
  if (key.length < MIN_MASTER_KEY_LENGTH) {
    throw new TypeError(
      `the master key needs ${MIN_MASTER_KEY_LENGTH} characters or more; make one with "openssl rand -hex 32"`,
    );
  }
  const salt = `agones-ts/player-tokens/v${FORMAT_VERSION}`;
  return Buffer.from(hkdfSync("sha256", key, salt, gameServerUid, 32)).toString("hex");
}
