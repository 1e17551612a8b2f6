// The reap loop of every step that keeps one record for each GameServer in an outside service.
import type { ReapContext } from "../../core/contexts.ts";
import { batches } from "../../support/batches.ts";
import { InitError, messageOf } from "../../support/errors.ts";
import { isRetryable } from "../../support/retry.ts";
import type { OwnerHashes } from "./digest.ts";

/** What the loop needs to know about one service. */
interface RecordStore<Item> {
  /** The words for the output, such as "accounts", "delete" and "deleted". */
  words: { records: string; remove: string; removed: string };
  /** The hashes that this deployment's records hold, and the stand-in for the cluster in those made outside any. */
  hashes: { scope: string; cluster: string; noCluster: string };
  /** Hashes a GameServer's UID as the records hold it. */
  hashUid(uid: string): string;
  /** Gives every record, or throws. */
  list(): Promise<Item[]>;
  /** Undefined for a record that agones-init did not make. */
  ownerOf(item: Item): OwnerHashes | undefined;
  describe(item: Item): string;
  /** Asked just before each removal, for a service where a record can pass to another server. */
  isUnchanged?: ((item: Item) => Promise<boolean>) | undefined;
  remove(item: Item): Promise<void>;
  /** How many removals may run at once. */
  concurrency: number;
  /** Whether the failures so far should end this attempt. Until then, the other records are still tried. */
  shouldStop(failures: readonly unknown[]): boolean;
}

/** The records by what becomes of them. `otherCluster` is empty with `--other-clusters`, which removes those too. */
type Outcome<Item> = Record<"all" | "removed" | "inUse" | "otherCluster" | "noCluster" | "foreign", Item[]>;

/** Removes the records of GameServers that are gone. In a dry run, `removed` has those that it would remove. */
export async function reapRecords<Item>(
  store: RecordStore<Item>,
  context: ReapContext,
): Promise<Outcome<Item>> {
  const { hashes, words } = store;
  // The records are listed first. In the other order, a server that starts between the two lists would look dead.
  const all = await store.list();
  const liveServers = new Set((await context.listGameServers()).map(({ uid }) => store.hashUid(uid)));
  const found: Outcome<Item> = { all, removed: [], inUse: [], otherCluster: [], noCluster: [], foreign: [] };
  const targets: { item: Item; reason: string }[] = [];
  for (const item of all) {
    const record = store.ownerOf(item);
    if (record?.scope !== hashes.scope) found.foreign.push(item);
    // A cluster gets a new id when its CA changes, so a live server's record is kept whichever cluster it names.
    else if (liveServers.has(record.owner)) found.inUse.push(item);
    else if (record.cluster === hashes.noCluster) found.noCluster.push(item);
    else if (record.cluster === hashes.cluster) targets.push({ item, reason: "its GameServer is gone" });
    else if (context.otherClusters) targets.push({ item, reason: "its cluster is taken to be retired" });
    else found.otherCluster.push(item);
  }
  if (!context.dryRun) return { ...found, removed: await removeAll(targets, store, context) };
  for (const { item, reason } of targets)
    context.report(`would ${words.remove} ${store.describe(item)}: ${reason}`);
  return { ...found, removed: targets.map(({ item }) => item) };
}

/** Sets the pace of the removals, and resolves to the records removed. It throws if any target is left. */
async function removeAll<Item>(
  targets: { item: Item; reason: string }[],
  store: RecordStore<Item>,
  { report, signal }: ReapContext,
): Promise<Item[]> {
  const { words } = store;
  const failures: unknown[] = [];
  const removed: Item[] = [];
  let skipped = 0;
  const removeOne = async (item: Item, reason: string): Promise<void> => {
    if (store.isUnchanged && !(await store.isUnchanged(item))) {
      skipped++;
      return report(`left ${store.describe(item)} alone: it has changed since it was listed`);
    }
    await store.remove(item);
    removed.push(item);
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
  const left = targets.length - removed.length - skipped;
  throw new InitError(
    `${left} of ${targets.length} ${words.records} were not ${words.removed}: ${messageOf(cause)}`,
    { retryable: isRetryable(cause), retryAfterMs: (cause as Partial<InitError>).retryAfterMs },
  );
}
