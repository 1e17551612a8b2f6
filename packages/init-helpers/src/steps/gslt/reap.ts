import type { ReapContext } from "../../core/contexts.ts";
import { type Account, MAX_ACCOUNTS, type SteamAccounts } from "../../services/steam/accounts.ts";
import { batches } from "../../support/batches.ts";
import { InitError, messageOf } from "../../support/errors.ts";
import { isRetryable } from "../../support/retry.ts";
import { type Claim, sortByStanding } from "../common/ownership.ts";
import { clusterHash, NO_CLUSTER, ownerHash, parseMemo, scopeHash } from "./memo.ts";

const DELETES_AT_ONCE = 4;
const MAX_FAILURES = 12;
const NEARLY_FULL = 0.9 * MAX_ACCOUNTS;

/** Deletes the accounts of `scope` whose GameServer is gone. */
export async function reapAccounts(steam: SteamAccounts, scope: string, context: ReapContext): Promise<void> {
  const { report, log, dryRun, otherClusters } = context;
  // In this order, every account listed was made by a GameServer that the second list has if it lives.
  const { accounts, certain } = await steam.list(context);
  const gameServers = await context.listGameServers();
  if (!certain) log.warn("Steam's account list came back blank, which can be a failure");

  const here = {
    scope: scopeHash(context.namespace, scope),
    cluster: clusterHash(context.clusterId),
    livingOwners: new Set(gameServers.map(({ uid }) => ownerHash(uid))),
  };
  const found = sortByStanding(accounts, (account) => claimOf(account, here.scope), here);

  const doomed = otherClusters ? [...found.dead, ...found.otherCluster] : found.dead;
  const describe = (account: Account): string =>
    `${account.steamId} (${account.memo}): ${found.dead.includes(account) ? "its GameServer is gone" : "its cluster is taken to be retired"}`;
  if (dryRun) for (const account of doomed) report(`would delete ${describe(account)}`);
  else await deleteAll(steam, doomed, context, (account) => report(`deleted ${describe(account)}`));

  if (!otherClusters) for (const line of otherClusterLines(found.otherCluster, here.cluster)) report(line);
  if (found.noCluster.length > 0) {
    report(
      `kept ${found.noCluster.length} made outside any cluster (-${NO_CLUSTER}- in the memo); delete those by hand`,
    );
  }
  const used = accounts.length - (dryRun ? 0 : doomed.length);
  report(
    `${doomed.length} ${dryRun ? "to delete" : "deleted"}, ${found.live.length} in use, ${found.foreign.length} not of this scope and namespace`,
  );
  report(`quota: ${used} of ${MAX_ACCOUNTS} accounts used`);
  if (used >= NEARLY_FULL)
    log.warn(`${used} of ${MAX_ACCOUNTS} Steam accounts are used; at the limit no new server starts`);
}

function claimOf(account: Account, scope: string): Claim | undefined {
  const memo = parseMemo(account.memo);
  if (memo?.scope !== scope) return undefined;
  return { cluster: memo.cluster === NO_CLUSTER ? undefined : memo.cluster, owner: memo.owner };
}

function otherClusterLines(accounts: Account[], here: string): string[] {
  const counts = new Map<string | undefined, number>();
  for (const { memo } of accounts) {
    const cluster = parseMemo(memo)?.cluster;
    counts.set(cluster, (counts.get(cluster) ?? 0) + 1);
  }
  return [...counts].map(
    ([cluster, count]) =>
      `kept ${count} of cluster ${cluster} (this is ${here}); --other-clusters deletes them, and is only for retired clusters`,
  );
}

/** A few accounts that cannot be deleted do not shield the rest; many failures end the try, to save calls. */
async function deleteAll(
  steam: SteamAccounts,
  accounts: Account[],
  context: ReapContext,
  onDeleted: (account: Account) => void,
): Promise<void> {
  const failures: unknown[] = [];
  let left = accounts.length;
  for (const batch of batches(accounts, DELETES_AT_ONCE)) {
    const deletions = batch.map(async (account) => {
      await steam.delete(context, account.steamId);
      left--;
      onDeleted(account);
    });
    await Promise.all(deletions.map((deletion) => deletion.catch((error: unknown) => failures.push(error))));
    context.signal.throwIfAborted();
    if (failures.length >= MAX_FAILURES) break;
  }
  if (left === 0) return;
  const last = failures.findLast(isRetryable) ?? failures.at(-1);
  throw new InitError(`${left} of ${accounts.length} accounts are not deleted: ${messageOf(last)}`, {
    retryable: isRetryable(last),
    retryAfterMs: (last as Partial<InitError>).retryAfterMs,
  });
}
