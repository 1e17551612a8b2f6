import * as v from "valibot";
import { batches } from "../../support/batches.ts";
import { InitError } from "../../support/errors.ts";
import { MIB } from "../../support/text-file.ts";
import { type HttpContext, request, statusError } from "../http/index.ts";
import { parseReply } from "../http/parse-reply.ts";

const IDS_PER_REQUEST = 100;
const RESULT_OK = 1;
/** Steam's EResult codes for no connection, busy, timed out, unavailable, over a limit, and throttled. */
const TRANSIENT_RESULTS = new Set([3, 10, 16, 20, 25, 84]);
const FILE_TYPE_COLLECTION = 2;
/** The app that Steam gives as the creator of every collection. */
const COLLECTION_CREATOR = 766;

const digits = v.pipe(v.union([v.string(), v.number()]), v.transform(String), v.regex(/^\d{1,20}$/));
const number = v.pipe(digits, v.transform(Number));
const entry = { publishedfileid: digits, result: v.optional(number, RESULT_OK) };

const itemEntry = v.object({
  ...entry,
  title: v.optional(v.string(), ""),
  creator_app_id: v.optional(number),
  consumer_app_id: v.optional(number),
  filename: v.optional(v.string(), ""),
  file_size: v.optional(number, 0),
  file_url: v.optional(v.string(), ""),
  hcontent_file: v.optional(v.union([v.string(), v.number()]), ""),
  time_updated: v.optional(number, 0),
  banned: v.optional(v.union([v.boolean(), number]), false),
  ban_reason: v.optional(v.string(), ""),
});

const collectionEntry = v.object({
  ...entry,
  children: v.optional(v.array(v.object({ publishedfileid: digits, filetype: v.optional(number) })), []),
});

/** Each method's names for the number of IDs in its request, and for the list in its reply. */
const METHODS = {
  GetPublishedFileDetails: { countField: "itemcount", listField: "publishedfiledetails" },
  GetCollectionDetails: { countField: "collectioncount", listField: "collectiondetails" },
};

export interface WorkshopItem extends v.InferOutput<typeof itemEntry> {
  isCollection: boolean;
}

export interface Child {
  id: string;
  isCollection: boolean;
}

/** Reads public Workshop items and collections. It needs no key. */
export class Workshop {
  readonly #context: HttpContext;
  readonly #apiUrl: string;

  constructor(context: HttpContext, apiUrl: string) {
    this.#context = context;
    this.#apiUrl = apiUrl;
  }

  /** Missing and private ones are left out. */
  async items(ids: readonly string[]): Promise<Map<string, WorkshopItem>> {
    const found = await this.#call("GetPublishedFileDetails", ids, itemEntry);
    return new Map(
      found.map((item) => [
        item.publishedfileid,
        { ...item, isCollection: item.creator_app_id === COLLECTION_CREATOR },
      ]),
    );
  }

  /** Each collection's children. Missing and private ones are left out. */
  async collections(ids: readonly string[]): Promise<Map<string, Child[]>> {
    const found = await this.#call("GetCollectionDetails", ids, collectionEntry);
    return new Map(
      found.map(({ publishedfileid, children }) => [
        publishedfileid,
        children.map((child) => ({
          id: child.publishedfileid,
          isCollection: child.filetype === FILE_TYPE_COLLECTION,
        })),
      ]),
    );
  }

  async #call<Entry extends { result: number }>(
    method: keyof typeof METHODS,
    ids: readonly string[],
    schema: v.GenericSchema<unknown, Entry>,
  ): Promise<Entry[]> {
    const { countField, listField } = METHODS[method];
    const found: Entry[] = [];
    for (const batch of batches([...new Set(ids)], IDS_PER_REQUEST)) {
      const fields = batch.map((id, index) => [`publishedfileids[${index}]`, id]);
      const reply = await request(this.#context, {
        url: `${this.#apiUrl}/ISteamRemoteStorage/${method}/v1/`,
        method: "POST",
        form: { [countField]: String(batch.length), ...Object.fromEntries(fields) },
        idempotent: true,
        maxBytes: 16 * MIB,
      });
      if (!reply.ok) throw statusError(reply, reply.status === 404 ? "check workshop.apiUrl" : undefined);
      const { response } = parseReply(
        reply,
        v.object({ response: v.object({ [listField]: v.optional(v.array(schema)) }) }),
      );
      const entries = response[listField];
      const failed = entries?.find(({ result }) => TRANSIENT_RESULTS.has(result));
      if (!entries || failed) {
        const result = failed?.result ?? reply.headers["x-eresult"];
        const detail = result ? `EResult ${result}` : "an empty reply";
        throw new InitError(`Steam is temporarily unavailable (${method}: ${detail})`, { retryable: true });
      }
      found.push(...entries.filter(({ result }) => result === RESULT_OK));
    }
    return found;
  }
}
