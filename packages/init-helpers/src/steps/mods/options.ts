import * as v from "valibot";
import {
  baseUrl,
  choice,
  duration,
  flag,
  integer,
  listOf,
  nonEmptyText,
  oneOf,
  secret,
  section,
  template,
} from "../../options/fields.ts";
import { headers } from "../../options/request-parts.ts";
import { isMapping } from "../../support/is-mapping.ts";
import { closest } from "../../support/suggest.ts";
import { checksum, ruled, rules } from "./rules.ts";
import { byteSize } from "./size.ts";

const placement = {
  /** A folder inside the step's own `to`. */
  to: v.optional(ruled(rules.folder)),
  /** Unpacks a zip, tar.gz or tar file. */
  extract: v.optional(flag, false),
  /** Drops this many leading folders from each path in the archive. */
  strip: v.optional(integer(0, 64), 0),
};

const workshopPlacement = {
  ...placement,
  /** Leaves out the folder that is named after the item's ID. */
  flat: v.optional(flag, false),
};

const itemForms = {
  url: section({
    /** A template whose values are percent-encoded, or a secret that holds the whole URL. */
    url: choice({ template, secret }, (input) => (isMapping(input) ? "secret" : "template")),
    /** The file's checksum, in either letter case. */
    sha256: v.optional(checksum(rules.sha256)),
    /** In place of `sha256`. */
    sha512: v.optional(checksum(rules.sha512)),
    /** The file's name. Default: the end of the URL's path. */
    as: v.optional(ruled(rules.fileName)),
    /** Sent to the URL's own origin only. */
    headers: v.optional(headers, {}),
    ...placement,
  }),
  modrinth: section({
    /** A project's slug or ID. */
    modrinth: ruled(rules.project),
    /** A version's ID or number. Default: the newest that fits. */
    version: v.optional(ruled(rules.word)),
    ...placement,
  }),
  workshop: section({
    /** A Workshop item's ID. */
    workshop: ruled(rules.workshopId),
    ...workshopPlacement,
  }),
  collection: section({
    /** A Workshop collection's ID. */
    collection: ruled(rules.workshopId),
    ...workshopPlacement,
  }),
};

const SOURCES = ["url", "modrinth", "workshop", "collection"] as const;

/** A misspelt source gets that source's form, and so the right suggestion. */
function sourceOf(input: unknown): (typeof SOURCES)[number] {
  const keys = isMapping(input) ? Object.keys(input) : [];
  const meant = keys.map((key) => closest(key, SOURCES));
  return (
    SOURCES.find((source) => keys.includes(source)) ??
    SOURCES.find((source) => meant.includes(source)) ??
    "url"
  );
}

const item = v.pipe(
  choice(itemForms, sourceOf),
  v.check(({ strip, extract }) => extract || strip === 0, '"strip" needs "extract: true"'),
  v.check((given) => !("sha256" in given && given.sha256 && given.sha512), "give sha256 or sha512, not both"),
);

const loader = ruled(rules.word);

export const options = section({
  /** The target folder, relative to `output`. A template whose values cannot lead out of it. */
  to: v.optional(ruled(rules.nonEmpty), "mods"),
  /** Each has one of `url`, `modrinth`, `workshop` and `collection`. */
  items: listOf(item),
  /** Needed by `modrinth` items. */
  modrinth: v.optional(
    section({
      /** The Minecraft version that the server runs. */
      gameVersion: ruled(rules.word),
      /** The server's loader, or every loader whose mods it runs. */
      loader: choice(
        {
          one: loader,
          many: v.pipe(
            listOf(loader),
            v.check((list) => list.length > 0, "name a loader"),
          ),
        },
        (input) => (Array.isArray(input) ? "many" : "one"),
      ),
      /** The least stable kind of version to prefer. */
      channel: v.optional(oneOf(["release", "beta", "alpha"]), "release"),
      /** Dependencies not to install, by slug or ID. */
      exclude: v.optional(listOf(nonEmptyText), []),
      /** The API's base URL. */
      apiUrl: v.optional(baseUrl, "https://api.modrinth.com/v2"),
    }),
  ),
  /** Needed by `workshop` and `collection` items. */
  workshop: v.optional(
    section({
      /** The game's app ID, not its dedicated server's. */
      appId: integer(1, 2 ** 32 - 1),
      /** Members of collections not to install, by ID. */
      exclude: v.optional(listOf(nonEmptyText), []),
      /** The program that fetches items which have no URL. */
      steamcmd: v.optional(nonEmptyText, "steamcmd"),
      /** The API's base URL. */
      apiUrl: v.optional(baseUrl, "https://api.steampowered.com"),
    }),
  ),
  /** Groups of mods, by name or ID, of which only one may be installed. */
  conflicts: v.optional(
    listOf(
      v.pipe(
        listOf(nonEmptyText),
        v.check((group) => group.length > 1, "name two mods or more"),
      ),
    ),
    [],
  ),
  /** A cache that the Pods of a node share. */
  cache: v.optional(
    section({
      /** Its folder, on a volume that the game does not mount. */
      path: v.pipe(
        nonEmptyText,
        v.check((path) => !/\{[{%]/.test(path), "cannot be a template; write the volume's path"),
      ),
      /** Past this, what was used longest ago is removed. */
      maxSize: v.optional(byteSize, "10GiB"),
      /** How long an answer from Modrinth or Steam, or a URL with no checksum, counts as current. */
      refreshAfter: v.optional(duration, "10m"),
    }),
  ),
  /** Each applies to one item. */
  limits: v.optional(
    section({
      /** The size of its download. */
      download: v.optional(byteSize, "16GiB"),
      /** Its size when unpacked. */
      extracted: v.optional(byteSize, "16GiB"),
      /** Its files and folders when unpacked. */
      entries: v.optional(integer(1), 100_000),
    }),
    {},
  ),
  /** How many items are fetched at a time. */
  concurrency: v.optional(integer(1, 64), 4),
  /** Removes the mods that earlier runs put in `to` and this one does not name. */
  prune: v.optional(flag, false),
});

export type Options = v.InferOutput<typeof options>;
export type Item = Options["items"][number];
export type ItemWith<Key extends string> = Extract<Item, Record<Key, unknown>>;
export type Limits = Options["limits"];
