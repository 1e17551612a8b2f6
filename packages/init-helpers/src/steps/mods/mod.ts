export interface Digest {
  algorithm: "sha256" | "sha512";
  /** Lower-case. */
  hex: string;
}

/** Where a mod's files go. */
export interface Placement {
  /** Relative to the target, which itself is "". */
  folder: string;
  extract: boolean;
  strip: number;
}

/** One thing to install, whatever its source. It is plain data, so that the cache can keep it. */
export interface Mod extends Placement {
  source: "url" | "modrinth" | "workshop";
  /** A URL with no query, or the source's ID. */
  id: string;
  name: string;
  /** Its name in messages. */
  label: string;
  /** What the step's result tells beyond that. */
  details?: Record<string, unknown>;
  /** The same for every version of this mod, so that a new one replaces the old. */
  slot: string;
  /** Names this content where no checksum does. */
  revision: string;
  /** Whether the content behind `revision` can change. */
  mutable?: boolean;
  /** Absent for an item that only steamcmd can fetch. */
  url?: string;
  headers?: Record<string, string>;
  fileName: string;
  digest?: Digest | undefined;
  size?: number | undefined;
}

/** What a source found. With any problem, nothing is downloaded. */
export interface Resolution {
  mods: Mod[];
  problems: string[];
  warnings: string[];
}

/** Whether the mod is one file, at a path known before it is fetched. */
export function isOneFile(mod: Mod): boolean {
  return mod.url !== undefined && !mod.extract;
}
