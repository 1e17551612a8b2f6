import type { Account, SteamAccounts } from "../../services/steam/accounts.ts";
import { InitError } from "../../support/errors.ts";
import type { LeaseContext } from "./lease.ts";
import { type Memo, parseMemo } from "./memo.ts";

export interface Claim {
  appId: number;
  memo: Memo;
  /** Whether the memo was made from the sidecar's word, and not from a file that the game can change. */
  confirmed: boolean;
  /** Whether this Pod was given `token`. A game cannot know another server's. */
  wasGiven(token: string): boolean;
}

/** Deletes the accounts that carry this GameServer's memo. */
export async function releaseAccounts(
  steam: SteamAccounts,
  claim: Claim,
  context: LeaseContext,
): Promise<void> {
  const { scope, cluster, owner } = claim.memo;
  const { accounts, certain } = await steam.list(context);
  const named = accounts.filter(({ appId, memo }) => {
    const parsed = parseMemo(memo);
    return appId === claim.appId && parsed?.scope === scope && parsed.owner === owner;
  });
  // The token also vouches for a memo from before the cluster's CA changed.
  const proven = named.filter(({ token }) => claim.wasGiven(token)).map(({ memo }) => memo);
  const isOurs = ({ memo }: Account): boolean =>
    proven.includes(memo) || (claim.confirmed && parseMemo(memo)?.cluster === cluster);
  const ours = named.filter(isOurs);
  for (const { steamId } of ours) {
    await steam.delete(context, steamId);
    context.log.info(`deleted Steam account ${steamId}`);
  }
  if (ours.length > 0) return;
  if (named.length > 0) {
    throw new InitError(
      `the Steam account with the memo ${named[0]?.memo} is kept, since agones.env does not hold its token; reap deletes it once its GameServer is gone`,
    );
  }
  if (certain) context.log.info("this GameServer has no Steam account");
  else context.log.warn("Steam's account list came back blank; reap deletes any account that it hid");
}
