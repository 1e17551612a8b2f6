import { rm } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import type { StepContext } from "../../core/contexts.ts";
import type { Replies } from "../../services/modrinth/client.ts";
import { messageOf } from "../../support/errors.ts";
import { isRetryable } from "../../support/retry.ts";
import { UnpackedTree } from "./archive/tree.ts";
import { adopt, unpack } from "./archive/unpack.ts";
import type { Cache } from "./cache.ts";
import { digestOf } from "./digest.ts";
import { type Digest, isOneFile, type Mod } from "./mod.ts";
import type { Limits, Options } from "./options.ts";
import { digestSchema } from "./records.ts";
import { formatSize } from "./size.ts";
import type { Receipt, Staged, Target } from "./target.ts";
import { isUnchanged, Transfer } from "./transfer.ts";
import type { Workspace } from "./workspace.ts";

export interface Installed extends Receipt {
  from: "download" | "cache" | "target";
}

/** The state that is kept from one attempt to the next. */
export interface Progress {
  target: Target;
  workspace: Workspace;
  installed: Map<Mod, Installed>;
  transfers: Map<Mod, Transfer>;
  modrinthReplies: Replies;
}

/** What one attempt of the step works with. */
export interface Attempt {
  options: Options;
  context: StepContext;
  cache: Cache | undefined;
  progress: Progress;
}

/** The cache stores files by checksum. For a mod that declares none, this note says which file is the mod's. */
interface DigestNote {
  digest: Digest;
  validator?: string | undefined;
}

const digestNoteSchema = v.object({ digest: digestSchema, validator: v.optional(v.string()) });

const INSTALLED_FROM = { download: "downloaded", cache: "copied from the cache", target: "already in place" };

/** Installs individual mods into the target. */
export class Installer {
  readonly #progress: Progress;
  readonly #context: StepContext;
  readonly #limits: Limits;
  readonly #cache: Cache | undefined;

  constructor({ options, context, cache, progress }: Attempt) {
    this.#progress = progress;
    this.#context = context;
    this.#limits = options.limits;
    this.#cache = cache;
  }

  /** Counts the mod as installed if an earlier run has put it in place. */
  async keepIfInstalled(mod: Mod): Promise<void> {
    const receipt = await this.#progress.target.find(mod, this.#context.signal);
    if (receipt) this.#record(mod, { ...receipt, from: "target" });
  }

  /** Installs the mod if the cache has it, and says whether it did. */
  async installFromCache(mod: Mod): Promise<boolean> {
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
    await this.#addToCache(mod, { digest, validator: transfer.validator });
    await this.#install(mod, staged, "download");
  }

  /** Installs a folder that steamcmd has filled. */
  async installFolder(mod: Mod, folder: string): Promise<void> {
    const tree = new UnpackedTree(folder, this.#limits);
    await adopt(tree);
    tree.finish();
    if (this.#cache) {
      const packed = this.#workFile(mod);
      await (await import("./archive/tar.ts")).packTar(folder, packed);
      await this.#addToCache(mod, { digest: await digestOf(packed, "sha256", this.#context.signal) });
    }
    await this.#install(mod, stagedTree(tree, undefined), "download");
  }

  async #cachedDigest(mod: Mod, cache: Cache): Promise<Digest | undefined> {
    const note = await cache.readNote<DigestNote>(digestNoteKey(mod), digestNoteSchema);
    if (!note || note.isFresh || !mod.mutable) return note?.value.digest;
    const { digest, validator } = note.value;
    try {
      if (!validator || !(await isUnchanged(this.#context, mod, validator))) return undefined;
      await cache.writeNote(digestNoteKey(mod), note.value);
    } catch (error) {
      if (!isRetryable(error)) throw error;
      this.#context.log.warn(
        `cannot check for a newer ${mod.label}, so the cached copy is used: ${messageOf(error)}`,
      );
    }
    return digest;
  }

  async #addToCache(mod: Mod, note: DigestNote): Promise<void> {
    await this.#cache?.copyIn(note.digest, this.#workFile(mod), mod.label);
    if (!mod.digest) await this.#cache?.writeNote(digestNoteKey(mod), note);
  }

  async #stage(mod: Mod, digest: Digest): Promise<Staged> {
    const file = this.#workFile(mod);
    if (isOneFile(mod)) return { files: new Map([[mod.fileName, file]]), folders: [], digest };
    const tree = new UnpackedTree(`${file}-unpacked`, this.#limits, mod.strip);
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
    this.#context.log.info(`${mod.label}: ${INSTALLED_FROM[installed.from]}, ${formatSize(bytes)}`, {
      bytes,
    });
  }

  #workFile({ slot }: Mod): string {
    return join(this.#progress.workspace.folderFor(slot), "content");
  }
}

export function bytesOf({ files }: Receipt): number {
  return files.reduce((sum, { size }) => sum + size, 0);
}

/** The key includes the URL and headers: credentials can select the content, and a Pod without them must not get it. */
function digestNoteKey({ source, revision, mutable, url, headers }: Mod): unknown {
  return mutable ? [source, url, headers] : [source, revision];
}

function stagedTree({ root, files, folders }: UnpackedTree, digest: Digest | undefined): Staged {
  return {
    files: new Map([...files].map((path) => [path, join(root, path)])),
    folders: [...folders],
    digest,
  };
}
