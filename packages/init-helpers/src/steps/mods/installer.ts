import { rm } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import type { StepContext } from "../../core/contexts.ts";
import { messageOf } from "../../support/errors.ts";
import { isRetryable } from "../../support/retry.ts";
import { Tree } from "./archive/tree.ts";
import { adopt, unpack } from "./archive/unpack.ts";
import type { Cache } from "./cache.ts";
import { digestOf } from "./digest.ts";
import { type Digest, isOneFile, type Mod } from "./mod.ts";
import type { Limits } from "./options.ts";
import { digestSchema } from "./records.ts";
import { formatSize } from "./size.ts";
import type { Receipt, Staged, Target } from "./target.ts";
import { isUnchanged, Transfer } from "./transfer.ts";
import type { Workspace } from "./workspace.ts";

export interface Installed extends Receipt {
  from: "download" | "cache" | "target";
}

/** What outlives an attempt. */
export interface Progress {
  target: Target;
  workspace: Workspace;
  installed: Map<Mod, Installed>;
  transfers: Map<Mod, Transfer>;
}

/** The cache's note for content that has no declared checksum. */
interface Pointer {
  digest: Digest;
  validator?: string | undefined;
}

const pointerShape = v.object({ digest: digestSchema, validator: v.optional(v.string()) });

const ARRIVALS = { download: "downloaded", cache: "copied from the cache", target: "already in place" };

/** Brings single mods into the target. */
export class Installer {
  readonly #progress: Progress;
  readonly #context: StepContext;
  readonly #limits: Limits;
  readonly #cache: Cache | undefined;

  constructor(progress: Progress, context: StepContext, limits: Limits, cache: Cache | undefined) {
    this.#progress = progress;
    this.#context = context;
    this.#limits = limits;
    this.#cache = cache;
  }

  /** Counts the mod as installed if an earlier run has put it in place. */
  async keep(mod: Mod): Promise<void> {
    const receipt = await this.#progress.target.find(mod, this.#context.signal);
    if (receipt) this.#record(mod, { ...receipt, from: "target" });
  }

  /** Installs the mod if the cache has it, and says whether it did. */
  async restore(mod: Mod): Promise<boolean> {
    if (this.#progress.transfers.has(mod)) return false;
    const digest = this.#cache && (mod.digest ?? (await this.#cachedDigest(mod, this.#cache)));
    if (!digest || !(await this.#cache?.copyOut(digest, this.#workFile(mod)))) return false;
    await this.#install(mod, await this.#stage(mod, digest), "cache");
    return true;
  }

  async download(mod: Mod): Promise<void> {
    const { transfers } = this.#progress;
    const transfer = transfers.get(mod) ?? new Transfer(mod, this.#workFile(mod), this.#limits.download);
    transfers.set(mod, transfer);
    const digest = await transfer.finish(this.#context);
    transfers.delete(mod);
    // Unpacking comes first, so that an error page sent with status 200 is not cached.
    const staged = await this.#stage(mod, digest);
    await this.#share(mod, { digest, validator: transfer.validator });
    await this.#install(mod, staged, "download");
  }

  /** Installs a folder that steamcmd has filled. */
  async takeFolder(mod: Mod, folder: string): Promise<void> {
    const tree = new Tree(folder, this.#limits);
    await adopt(tree);
    tree.finish();
    if (this.#cache) {
      const packed = this.#workFile(mod);
      await (await import("./archive/tar.ts")).packTar(folder, packed);
      await this.#share(mod, { digest: await digestOf(packed, "sha256", this.#context.signal) });
    }
    await this.#install(mod, stagedTree(tree, undefined), "download");
  }

  async #cachedDigest(mod: Mod, cache: Cache): Promise<Digest | undefined> {
    const note = await cache.readNote<Pointer>(pointerKey(mod), pointerShape);
    if (!note || note.isFresh || !mod.mutable) return note?.value.digest;
    const { digest, validator } = note.value;
    try {
      if (!validator || !(await isUnchanged(this.#context, mod, validator))) return undefined;
      await cache.writeNote(pointerKey(mod), note.value);
    } catch (error) {
      if (!isRetryable(error)) throw error;
      this.#context.log.warn(`the cache's last copy of ${mod.label} is used: ${messageOf(error)}`);
    }
    return digest;
  }

  async #share(mod: Mod, pointer: Pointer): Promise<void> {
    await this.#cache?.copyIn(pointer.digest, this.#workFile(mod), mod.label);
    if (!mod.digest) await this.#cache?.writeNote(pointerKey(mod), pointer);
  }

  async #stage(mod: Mod, digest: Digest): Promise<Staged> {
    const file = this.#workFile(mod);
    if (isOneFile(mod)) return { files: new Map([[mod.fileName, file]]), folders: [], digest };
    const tree = new Tree(`${file}-unpacked`, this.#limits, mod.strip);
    await unpack(file, tree, this.#context.signal);
    return stagedTree(tree, mod.url === undefined ? undefined : digest);
  }

  async #install(mod: Mod, staged: Staged, from: Installed["from"]): Promise<void> {
    const { target, workspace } = this.#progress;
    this.#context.signal.throwIfAborted();
    this.#record(mod, { ...target.install(mod, staged), from });
    await rm(workspace.folderFor(mod.slot), { recursive: true, force: true });
  }

  #record(mod: Mod, installed: Installed): void {
    this.#progress.installed.set(mod, installed);
    const bytes = bytesOf(installed);
    this.#context.log.info(`${mod.label}: ${ARRIVALS[installed.from]}, ${formatSize(bytes)}`, { bytes });
  }

  #workFile({ slot }: Mod): string {
    return join(this.#progress.workspace.folderFor(slot), "content");
  }
}

export function bytesOf({ files }: Receipt): number {
  return files.reduce((sum, { size }) => sum + size, 0);
}

/** Credentials can select the content, and a Pod without them must not be served what they fetched. */
function pointerKey({ source, revision, mutable, url, headers }: Mod): unknown {
  return mutable ? [source, url, headers] : [source, revision];
}

function stagedTree({ root, files, folders }: Tree, digest: Digest | undefined): Staged {
  return {
    files: new Map([...files].map((path) => [path, join(root, path)])),
    folders: [...folders],
    digest,
  };
}
