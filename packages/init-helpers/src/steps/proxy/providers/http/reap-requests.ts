import type { HttpOptions, Listing, RequestTemplate } from "./options.ts";
import { reads } from "./template-names.ts";

/** The requests that `reap` sends, or else the reason why it cannot remove entries and how to fix that. */
export function reapRequests({
  key,
  list,
  remove,
}: HttpOptions): { list: Listing; remove: RequestTemplate } | string {
  if (!reads(key, "owner")) {
    return "key does not contain {{ owner }}, so the owner of an entry is unknown; put it in key, or clear dead entries yourself";
  }
  if (!list) return "the config has no list request; add one";
  return remove ? { list, remove } : "the config has no remove request; add one";
}
