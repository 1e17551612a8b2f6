import { join, resolve } from "node:path";
import type { StepContext } from "../../core/contexts.ts";
import { isRetryable } from "../../support/retry.ts";
import { Cache } from "./cache.ts";
import { installAll } from "./install-all.ts";
import { bytesOf, type Installed, type Progress } from "./installer.ts";
import { isOneFile, type Mod } from "./mod.ts";
import type { Options } from "./options.ts";
import { type OwnerByPath, PathOwners } from "./path-owners.ts";
import { resolveMods } from "./resolve.ts";
import { renderTarget } from "./sources/render.ts";
import { Target } from "./target.ts";
import { Workspace } from "./workspace.ts";

/** The work of one mods step in one run. It keeps what each attempt achieved, so that a retry does only the rest. */
export class Installation {
  readonly #options: Options;
  readonly #progress: Progress;
  #mods: Mod[] | undefined;
  #hasUndo = false;

  static async open(options: Options, context: StepContext): Promise<Installation> {
    const folder = await renderTarget(options.to, context);
    return new Installation(resolve(context.output, folder), options, context);
  }

  private constructor(root: string, options: Options, context: StepContext) {
    const { gameServer, log } = context;
    const runId = context.shared("mods: run ID", () => Math.random().toString(36).slice(2));
    const owners = context.shared("mods: path owners", (): OwnerByPath => new Map());
    this.#options = options;
    this.#progress = {
      target: new Target(root, new PathOwners(root, owners), gameServer.uid, log),
      workspace: new Workspace(root, runId),
      installed: new Map(),
      transfers: new Map(),
      modrinthReplies: new Map(),
    };
    this.#progress.target.open();
    this.#progress.workspace.removeAbandoned();
  }

  async attempt(context: StepContext): Promise<object> {
    try {
      const result = await this.#install(context);
      this.#cleanUp();
      return result;
    } catch (error) {
      // Partial downloads are kept for as long as another attempt could resume them.
      if (context.signal.aborted || !isRetryable(error)) this.#cleanUp();
      else if (!this.#hasUndo) context.onUndo(() => this.#cleanUp());
      this.#hasUndo = true;
      throw error;
    }
  }

  async #install(context: StepContext): Promise<object> {
    const [options, progress] = [this.#options, this.#progress];
    const { target, installed } = progress;
    const cache = await Cache.open(options.cache, context);
    const attempt = { options, context, cache, progress };
    this.#mods ??= await resolveMods(attempt);
    await installAll(this.#mods, attempt);
    const pruned = options.prune ? target.prune(this.#mods) : 0;
    if (pruned > 0) context.log.info(`removed ${pruned} of the mods that earlier runs installed`);
    await cache?.trim();
    const items = this.#mods.map((mod) => resultFor(mod, installed.get(mod) as Installed, target.root));
    return { folder: target.root, items };
  }

  #cleanUp(): void {
    const { target, workspace, installed } = this.#progress;
    workspace.cleanUp();
    target.owners.release((mod) => installed.has(mod));
  }
}

function resultFor(mod: Mod, installed: Installed, root: string): object {
  const { source, id, name, details, folder, fileName } = mod;
  const { digest, files, from } = installed;
  return {
    source,
    id,
    name,
    ...details,
    ...(digest && { [digest.algorithm]: digest.hex }),
    path: join(root, folder, isOneFile(mod) ? fileName : ""),
    files: files.length,
    bytes: bytesOf(installed),
    from,
  };
}
