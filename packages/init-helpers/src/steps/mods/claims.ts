import { join } from "node:path";
import { InitError } from "../../support/errors.ts";
import type { Mod } from "./mod.ts";
import { parentsOf } from "./paths.ts";

export type Kind = "file" | "folder";

/** By absolute path. The steps of one run share it. */
export type Owners = Map<string, { mod: Mod; kind: Kind }>;

/** Which mod writes each path of one target, so that no mod overwrites another. */
export class Claims {
  readonly #root: string;
  readonly #owners: Owners;
  readonly #claimants = new Set<Mod>();

  constructor(root: string, owners: Owners) {
    this.#root = root;
    this.#owners = owners;
  }

  kindOf(path: string): Kind | undefined {
    return this.#owners.get(join(this.#root, path))?.kind;
  }

  /** Throws if another mod has one of the files, or needs a folder in its place. */
  add(mod: Mod, files: readonly string[], folders: readonly string[] = []): void {
    this.#claimants.add(mod);
    for (const path of files) this.#addPath(mod, path, "file");
    for (const path of new Set([...folders, ...[...files, ...folders].flatMap(parentsOf)])) {
      this.#addPath(mod, path, "folder");
    }
  }

  /** Frees the paths of mods that failed, for a later step that stands in for an optional one. */
  release(isInstalled: (mod: Mod) => boolean): void {
    for (const [path, { mod }] of this.#owners) {
      if (this.#claimants.has(mod) && !isInstalled(mod)) this.#owners.delete(path);
    }
  }

  #addPath(mod: Mod, path: string, kind: Kind): void {
    const held = this.#owners.get(join(this.#root, path));
    if (!held) this.#owners.set(join(this.#root, path), { mod, kind });
    else if ((kind === "file" || held.kind === "file") && !isSame(held.mod, mod)) {
      throw new InitError(
        `${held.mod.label} and ${mod.label} would both write ${path}; remove one, or give it another "to"`,
      );
    }
  }
}

/** Two steps may need one dependency. */
function isSame(one: Mod, other: Mod): boolean {
  return one.slot === other.slot && one.revision === other.revision;
}
