import { hkdfSync } from "node:crypto";
import { FORMAT_VERSION, requireText } from "./format.ts";

const MIN_MASTER_KEY_LENGTH = 32;

/**
 * The secret that one GameServer verifies tokens with, as 64 hex digits. White space around the master key
 * is no part of it. @throws TypeError for a master key of under 32 characters, or an empty UID.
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
