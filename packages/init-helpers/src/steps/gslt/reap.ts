import type { ReapContext } from "../../core/contexts.ts";
import { type Account, MAX_ACCOUNTS, type SteamAccounts } from "../../services/steam/accounts.ts";
import { reapRecords } from "../common/reap.ts";
import { clusterHash, NO_CLUSTER, ownerHash, parseMemo, scopeHash } from "./memo.ts";

const DELETES_AT_ONCE = 4;
/** Each call counts against the key's daily quota, so this many failures end an attempt. */
const MAX_FAILURES = 12;
const NEARLY_FULL = 0.9 * MAX_ACCOUNTS;

/** Deletes the accounts of `scope` whose GameServer is gone. */
export async function reapAccounts(steam: SteamAccounts, scope: string, context: ReapContext): Promise<void> {
  const { report, log, dryRun, otherClusters } = context;
  const ourScope = scopeHash(context.namespace, scope);
  const ourCluster = clusterHash(context.clusterId);
  const found = await reapRecords<Account>(
    {
      words: { records: "accounts", remove: "delete", removed: "deleted" },
      clusterHash: ourCluster,
      hashUid: ownerHash,
      async list() {
        const { accounts, certain } = await steam.list(context);
        if (!certain) log.warn("Steam's account list came back blank, which can mean that the call failed");
        return accounts;
      },
      ownerOf(account) {
        const memo = parseMemo(account.memo);
        if (memo?.scope !== ourScope) return undefined;
        return { server: memo.owner, cluster: memo.cluster === NO_CLUSTER ? undefined : memo.cluster };
      },
      describe: ({ steamId, memo }) => `${steamId} (${memo})`,
      remove: ({ steamId }) => steam.delete(context, steamId),
      concurrency: DELETES_AT_ONCE,
      shouldStop: (failures) => failures.length >= MAX_FAILURES,
    },
    context,
  );

  if (!otherClusters) {
    const clusters = found.otherCluster.map(({ memo }) => parseMemo(memo)?.cluster);
    for (const cluster of new Set(clusters)) {
      const count = clusters.filter((other) => other === cluster).length;
      report(
        `kept ${count} of cluster ${cluster} (this is ${ourCluster}); --other-clusters deletes them, and is only for retired clusters`,
      );
    }
  }
  if (found.noCluster.length > 0) {
    report(
      `kept ${found.noCluster.length} made outside any cluster (-${NO_CLUSTER}- in the memo); delete those by hand`,
    );
  }
  const used = found.total - (dryRun ? 0 : found.removed);
  report(
    `${found.removed} ${dryRun ? "to delete" : "deleted"}, ${found.inUse.length} in use, ${found.foreign.length} not of this scope and namespace`,
  );
  report(`quota: ${used} of ${MAX_ACCOUNTS} accounts used`);
  if (used >= NEARLY_FULL)
    log.warn(`${used} of ${MAX_ACCOUNTS} Steam accounts are used; at the limit, no new server can start`);
}
