import * as v from "valibot";
import { batches } from "../../support/batches.ts";
import { InitError } from "../../support/errors.ts";
import { MIB } from "../../support/text-file.ts";
import { type HttpContext, request, retryAfterMs, statusError } from "../http/index.ts";
import { parseReply } from "../http/parse-reply.ts";

const IDS_PER_REQUEST = 100;
const RATE_WINDOW_MS = 60_000;

const project = v.object({
  id: v.string(),
  slug: v.nullish(v.string()),
  project_type: v.nullish(v.string()),
  server_side: v.nullish(v.string()),
  versions: v.optional(v.array(v.string()), []),
});

const version = v.object({
  id: v.string(),
  project_id: v.string(),
  version_number: v.string(),
  version_type: v.optional(v.string(), "release"),
  date_published: v.optional(v.string(), ""),
  game_versions: v.array(v.string()),
  loaders: v.array(v.string()),
  dependencies: v.nullish(
    v.array(
      v.object({
        project_id: v.nullish(v.string()),
        version_id: v.nullish(v.string()),
        file_name: v.nullish(v.string()),
        dependency_type: v.string(),
      }),
    ),
    [],
  ),
  files: v.array(
    v.object({
      url: v.string(),
      filename: v.string(),
      primary: v.nullish(v.boolean()),
      size: v.number(),
      hashes: v.object({ sha512: v.optional(v.string()) }),
    }),
  ),
});

export type Project = v.InferOutput<typeof project>;
export type Version = v.InferOutput<typeof version>;

/** What the server runs. */
export interface Platform {
  gameVersion: string;
  loaders: readonly string[];
}

/** Replies by URL. Keep it between attempts, so that a retry spends the rate limit only on what is missing. */
export type Replies = Map<string, unknown>;

/** Reads Modrinth's API v2, with its batch endpoints where they exist. */
export class Modrinth {
  readonly #context: HttpContext;
  readonly #apiUrl: string;
  readonly #replies: Replies;

  constructor(context: HttpContext, apiUrl: string, replies: Replies) {
    this.#context = context;
    this.#apiUrl = apiUrl;
    this.#replies = replies;
  }

  /** By ID or slug. Unknown ones are left out. */
  projects(names: readonly string[]): Promise<Project[]> {
    return this.#getInBatches("projects", names, project);
  }

  /** Unknown ones are left out. */
  versions(ids: readonly string[]): Promise<Version[]> {
    return this.#getInBatches("versions", ids, version);
  }

  /** The project's versions, newest first. With no `platform`, they are not filtered. */
  async versionsOf(projectId: string, platform?: Platform): Promise<Version[]> {
    const filter = platform && {
      loaders: JSON.stringify(platform.loaders),
      game_versions: JSON.stringify([platform.gameVersion]),
    };
    const query = { ...filter, include_changelog: "false" };
    const list = await this.#get(`project/${encodeURIComponent(projectId)}/version`, query, version);
    return list.toSorted((a, b) => Date.parse(b.date_published) - Date.parse(a.date_published) || 0);
  }

  async #getInBatches<T>(
    path: string,
    ids: readonly string[],
    item: v.GenericSchema<unknown, T>,
  ): Promise<T[]> {
    const found: T[] = [];
    for (const batch of batches([...new Set(ids)], IDS_PER_REQUEST)) {
      found.push(...(await this.#get(path, { ids: JSON.stringify(batch) }, item)));
    }
    return found;
  }

  async #get<T>(
    path: string,
    query: Record<string, string>,
    item: v.GenericSchema<unknown, T>,
  ): Promise<T[]> {
    const url = `${this.#apiUrl}/${path}?${new URLSearchParams(query)}`;
    if (this.#replies.has(url)) return this.#replies.get(url) as T[];
    const reply = await request(this.#context, { url, maxBytes: 32 * MIB });
    if (reply.status === 429) {
      const { "x-ratelimit-reset": reset, "retry-after": after } = reply.headers;
      throw new InitError(
        `Modrinth's rate limit for this IP address is used up; to need fewer requests, pin versions by ID and set "cache"`,
        { retryable: true, retryAfterMs: retryAfterMs(reset ?? after) ?? RATE_WINDOW_MS },
      );
    }
    if (!reply.ok) throw statusError(reply, reply.status === 404 ? "check modrinth.apiUrl" : undefined);
    const list = parseReply(reply, v.array(item));
    this.#replies.set(url, list);
    return list;
  }
}
