import type { ReleaseContext } from "../../core/contexts.ts";
import { InitError } from "../../support/errors.ts";
import type { Options } from "./options.ts";
import { ownerOf, podName } from "./owner.ts";
import { type Claim, type Entry, openProvider, type Provider } from "./provider.ts";

/**
 * Removes a GameServer's entries, and confirms that. A key with no mark can have passed to a namesake, so
 * there the entry must also lead to `origin`.
 */
export async function removeOwn({ remove }: Provider, claim: Claim, origin: unknown): Promise<Entry[]> {
  if (!remove) throw new InitError("the config has no remove request, so the entry stays in the proxy");
  const findOwn = async (): Promise<Entry[]> =>
    (await claim.find()).filter((entry) => claim.marked || claim.presumed || entry.origin === origin);
  const entries = await findOwn();
  for (const entry of entries) await remove(entry);
  const [left] = claim.presumed || entries.length === 0 ? [] : await findOwn();
  if (left) throw new InitError(`the proxy still shows ${left.key} after its removal`, { retryable: true });
  return entries;
}

/** `agones.json` may have been changed, so an entry must match what this Pod itself is. */
export async function release(options: Options, context: ReleaseContext): Promise<void> {
  const { gameServer, containerEnv, confirmed, result, log } = context;
  const provider = await openProvider(options, context);
  if (!provider.remove) return log.warn("the config has no remove request, so the entry stays in the proxy");
  const owner = ownerOf(gameServer, containerEnv);
  const claim = await provider.claim(owner);
  if (!claim.marked && !confirmed && gameServer.name !== podName(containerEnv)) {
    throw new InitError(
      `nothing is removed: agones.json names the GameServer ${gameServer.name}, but this Pod's host name is ${podName(containerEnv)}; if that is as it should be, put {{ owner }} in key`,
    );
  }
  const removed = await removeOwn(provider, claim, result?.origin);
  for (const { key } of removed) log.info(`removed ${key}`);
  const sawOwn = removed.length > 0 && !claim.presumed;
  if (claim.marked && !sawOwn && result?.owner !== undefined && result.owner !== owner.mark) {
    throw new InitError(
      `the entry that agones.json names is kept, since its mark is not this container's (${owner.mark}); run release in the same Pod, with the service account mounted, or leave the entry to reap`,
    );
  }
  if (removed.length === 0) log.info("the proxy has no entry that is provably this GameServer's");
}
