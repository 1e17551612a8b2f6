import type { ReapContext } from "../../core/contexts.ts";
import { InitError, messageOf } from "../../support/errors.ts";
import { isRetryable } from "../../support/retry.ts";
import { type Claim, sortByStanding } from "../common/ownership.ts";
import type { Options } from "./options.ts";
import { clusterHash, findMark, NO_CLUSTER, namespaceHash, serverHash } from "./owner.ts";
import { type Entry, type Inventory, openProvider } from "./provider.ts";

/** Removes the entries of this namespace and cluster whose GameServer is gone. */
export async function reap(options: Options, context: ReapContext): Promise<void> {
  const { report, dryRun, otherClusters } = context;
  const { inventory } = await openProvider(options, context);
  if (typeof inventory === "string") return report(inventory);

  // In this order, every entry listed was made by a GameServer that the second list has if it lives.
  const entries = await inventory.list();
  const livingOwners = new Set((await context.listGameServers()).map(({ uid }) => serverHash(uid)));
  const here = { cluster: clusterHash(context.clusterId), livingOwners };
  const found = sortByStanding(entries, (entry) => claimOf(entry, context.namespace), here);

  const doomed = new Map(found.dead.map((entry) => [entry, "its GameServer is gone"]));
  if (otherClusters)
    for (const entry of found.otherCluster) doomed.set(entry, "its cluster is taken to be retired");
  if (dryRun) for (const [{ key }, reason] of doomed) report(`would remove ${key}: ${reason}`);
  const removed = dryRun ? doomed.size : await removeDoomed(doomed, inventory, context);

  if (!otherClusters && found.otherCluster.length > 0) {
    report(
      `kept ${found.otherCluster.length} of other clusters; --other-clusters removes them, and is only for retired clusters`,
    );
  }
  if (found.noCluster.length > 0) {
    report(
      `kept ${found.noCluster.length} made with no service account (${NO_CLUSTER} in the mark); remove those by hand`,
    );
  }
  report(
    `${removed} ${dryRun ? "to remove" : "removed"}, ${found.live.length} in use, ${found.foreign.length} not marked as this namespace's`,
  );
}

function claimOf({ marked }: Entry, namespace: string): Claim | undefined {
  const mark = findMark(marked);
  if (mark?.namespace !== namespaceHash(namespace)) return undefined;
  return { cluster: mark.cluster === NO_CLUSTER ? undefined : mark.cluster, owner: mark.server };
}

/** One at a time, since Quilkin can lose a concurrent write. One that is refused does not shield the rest. */
async function removeDoomed(
  doomed: Map<Entry, string>,
  { isUnchanged, remove }: Inventory,
  { report, signal }: ReapContext,
): Promise<number> {
  const failures: unknown[] = [];
  let removed = 0;
  for (const [entry, reason] of doomed) {
    try {
      if (isUnchanged && !(await isUnchanged(entry))) {
        report(`left ${entry.key} alone: it has changed since it was listed`);
        continue;
      }
      await remove(entry);
      removed++;
      report(`removed ${entry.key}: ${reason}`);
    } catch (error) {
      signal.throwIfAborted();
      // A proxy that is throttling gets its pause, and one that is down is not asked for each entry.
      const { status } = error as { status?: number };
      if (isRetryable(error) && (status === undefined || status === 429)) throw error;
      failures.push(error);
    }
  }
  if (failures.length === 0) return removed;
  throw new InitError(
    `${failures.length} of ${doomed.size} entries are not removed: ${messageOf(failures[0])}`,
    {
      retryable: failures.some(isRetryable),
    },
  );
}
