import type { HttpOptions } from "../options.ts";
import { reads } from "./names.ts";
import type { Listing, RequestTemplate } from "./options.ts";

/** The requests that `reap` sends, or why it cannot remove this config's entries, with the fix. */
export function reapRequests({
  key,
  list,
  remove,
}: HttpOptions): { list: Listing; remove: RequestTemplate } | string {
  if (!reads(key, "owner")) {
    return "key does not hold {{ owner }}, so ours cannot be told apart; put it in key, or clear dead entries yourself";
  }
  if (!list) return "the config has no list request; add one";
  return remove ? { list, remove } : "the config has no remove request; add one";
}
