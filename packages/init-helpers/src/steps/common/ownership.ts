// What Steam memos and proxy marks share. Both outlive releases, so no hash here may change.
import { createHash } from "node:crypto";

/** The start of the text's SHA-256, in lower-case base32hex. */
export function digest(text: string, length: number): string {
  const first80Bits = BigInt(`0x${createHash("sha256").update(text).digest("hex").slice(0, 20)}`);
  return first80Bits.toString(32).padStart(16, "0").slice(0, length);
}

/** What a record says of its owner, as hashes. */
export interface Claim {
  /** Undefined if it was made outside any cluster. */
  cluster: string | undefined;
  owner: string;
}

export type Standing = "live" | "dead" | "otherCluster" | "noCluster" | "foreign";

/** Decides what a reaper may remove. `claimOf` gives undefined for a record that is not this deployment's. */
export function sortByStanding<Item>(
  items: readonly Item[],
  claimOf: (item: Item) => Claim | undefined,
  here: { cluster: string; livingOwners: ReadonlySet<string> },
): Record<Standing, Item[]> {
  const standingOf = (claim: Claim | undefined): Standing => {
    if (!claim) return "foreign";
    // Whatever cluster it names: ours had another id before its CA changed.
    if (here.livingOwners.has(claim.owner)) return "live";
    if (claim.cluster === undefined) return "noCluster";
    return claim.cluster === here.cluster ? "dead" : "otherCluster";
  };
  const found: Record<Standing, Item[]> = {
    live: [],
    dead: [],
    otherCluster: [],
    noCluster: [],
    foreign: [],
  };
  for (const item of items) found[standingOf(claimOf(item))].push(item);
  return found;
}
