// The reap loop of every step that keeps one record for each GameServer in an outside service.
import type { ReapContext } from "../../core/contexts.ts";
import { batches } from "../../support/batches.ts";
import { InitError, messageOf } from "../../support/errors.ts";
import { isRetryable } from "../../support/retry.ts";

/** What the loop needs to know about one service. */
interface RecordStore<Item> {
  /** The words for the output, such as "accounts", "delete" and "deleted". */
  words: { records: string; remove: string; removed: string };
  /** This cluster's id, hashed as the records hold it. */
  clusterHash: string;
  /** Hashes a GameServer's UID as the records hold it. */
  hashUid(uid: string): string;
  /** Gives every record, or throws. */
  list(): Promise<Item[]>;
  /**
   * The hashes of the GameServer and cluster that made a record, or undefined if it is not this deployment's.
   * `cluster` is undefined for a record that was made outside any cluster.
   */
  ownerOf(item: Item): { server: string; cluster: string | undefined } | undefined;
  describe(item: Item): string;
  /** Asked just before each removal, for a service where a record can pass to another server. */
  isUnchanged?: ((item: Item) => Promise<boolean>) | undefined;
  remove(item: Item): Promise<void>;
  /** How many removals may run at once. */
  concurrency: number;
  /** Whether the failures so far should end this attempt. Until then, the other records are still tried. */
  shouldStop(failures: readonly unknown[]): boolean;
}

/** Only `orphaned` records are removed, and with `--other-clusters` also the `otherCluster` ones. */
type Category = "inUse" | "orphaned" | "otherCluster" | "noCluster" | "foreign";

/** Removes the records of GameServers that are gone. In a dry run, `removed` counts those that it would remove. */
export async function reapRecords<Item>(
  store: RecordStore<Item>,
  context: ReapContext,
): Promise<Record<Category, Item[]> & { total: number; removed: number }> {
  // The records are listed first. In the other order, a server that starts between the two lists would look dead.
  const items = await store.list();
  const liveServers = new Set((await context.listGameServers()).map(({ uid }) => store.hashUid(uid)));
  const found = categorize(items, store, liveServers);

  const targets = found.orphaned.map((item) => ({ item, reason: "its GameServer is gone" }));
  if (context.otherClusters) {
    for (const item of found.otherCluster)
      targets.push({ item, reason: "its cluster is taken to be retired" });
  }
  if (context.dryRun) {
    for (const { item, reason } of targets) {
      context.report(`would ${store.words.remove} ${store.describe(item)}: ${reason}`);
    }
  }
  const removed = context.dryRun ? targets.length : await removeAll(targets, store, context);
  return { ...found, total: items.length, removed };
}

function categorize<Item>(
  items: readonly Item[],
  store: RecordStore<Item>,
  liveServers: ReadonlySet<string>,
): Record<Category, Item[]> {
  const categoryOf = (item: Item): Category => {
    const owner = store.ownerOf(item);
    if (!owner) return "foreign";
    // A cluster gets a new id when its CA changes, so a live server's record is kept whichever cluster it names.
    if (liveServers.has(owner.server)) return "inUse";
    if (owner.cluster === undefined) return "noCluster";
    return owner.cluster === store.clusterHash ? "orphaned" : "otherCluster";
  };
  const found: Record<Category, Item[]> = {
    inUse: [],
    orphaned: [],
    otherCluster: [],
    noCluster: [],
    foreign: [],
  };
  for (const item of items) found[categoryOf(item)].push(item);
  return found;
}

/** Sets the pace of the removals, and resolves to their number. It throws if any target is left. */
async function removeAll<Item>(
  targets: { item: Item; reason: string }[],
  store: RecordStore<Item>,
  { report, signal }: ReapContext,
): Promise<number> {
  const { words } = store;
  const failures: unknown[] = [];
  let removed = 0;
  let skipped = 0;
  const removeOne = async (item: Item, reason: string): Promise<void> => {
    if (store.isUnchanged && !(await store.isUnchanged(item))) {
      skipped++;
      return report(`left ${store.describe(item)} alone: it has changed since it was listed`);
    }
    await store.remove(item);
    removed++;
    report(`${words.removed} ${store.describe(item)}: ${reason}`);
  };
  for (const batch of batches(targets, store.concurrency)) {
    await Promise.all(
      batch.map(({ item, reason }) =>
        removeOne(item, reason).catch((error: unknown) => failures.push(error)),
      ),
    );
    signal.throwIfAborted();
    if (store.shouldStop(failures)) break;
  }
  if (failures.length === 0) return removed;
  const cause = failures.findLast(isRetryable) ?? failures[0];
  const left = targets.length - removed - skipped;
  throw new InitError(
    `${left} of ${targets.length} ${words.records} were not ${words.removed}: ${messageOf(cause)}`,
    { retryable: isRetryable(cause), retryAfterMs: (cause as Partial<InitError>).retryAfterMs },
  );
}
