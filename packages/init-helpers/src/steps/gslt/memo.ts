import { digest } from "../common/ownership.ts";

/** Stands for the cluster when there is none to name. No hash spells it: hashes have no "w". */
export const NO_CLUSTER = "nowhere";

const MEMO = /^ag1-([0-9a-v]{7})-([0-9a-v]{7}|nowhere)-([0-9a-v]{12})$/;

/** Whose an account is. Memos outlive releases, so a change to these hashes needs a new prefix. */
export interface Memo {
  scope: string;
  cluster: string;
  owner: string;
}

/** A namespace holds no slash, so no two pairs give the same text. */
export const scopeHash = (namespace: string, scope: string): string => digest(`${namespace}/${scope}`, 7);

export const clusterHash = (clusterId: string | undefined): string =>
  clusterId === undefined ? NO_CLUSTER : digest(clusterId, 7);

export const ownerHash = (uid: string): string => digest(uid, 12);

/** 32 characters: Steam's limit is not documented. */
export function formatMemo({ scope, cluster, owner }: Memo): string {
  return `ag1-${scope}-${cluster}-${owner}`;
}

export function parseMemo(text: string): Memo | undefined {
  const [, scope, cluster, owner] = MEMO.exec(text) ?? [];
  return scope && cluster && owner ? { scope, cluster, owner } : undefined;
}
