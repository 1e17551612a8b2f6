import { join, resolve } from "node:path";
import type { StepContext } from "../../core/contexts.ts";
import type { Replies } from "../../services/modrinth/client.ts";
import { isRetryable } from "../../support/retry.ts";
import { Cache } from "./cache.ts";
import { Claims, type Owners } from "./claims.ts";
import { installAll } from "./install-all.ts";
import { bytesOf, type Installed, type Progress } from "./installer.ts";
import { isOneFile, type Mod } from "./mod.ts";
import type { Options } from "./options.ts";
import { resolveMods } from "./resolve.ts";
import { renderTarget } from "./sources/render.ts";
import { Target } from "./target.ts";
import { Workspace } from "./workspace.ts";

/** What the mods steps of one run share. */
export interface Run {
  id: string;
  owners: Owners;
}

/** One step's work in one run. It keeps what each attempt achieved for the next. */
export class Job {
  readonly #options: Options;
  readonly #progress: Progress;
  readonly #replies: Replies = new Map();
  #mods: Mod[] | undefined;
  #hasUndo = false;

  static async open(options: Options, context: StepContext, run: Run): Promise<Job> {
    const folder = await renderTarget(options.to, context);
    return new Job(resolve(context.output, folder), options, context, run);
  }

  private constructor(root: string, options: Options, { output, gameServer, log }: StepContext, run: Run) {
    const cache = options.cache && { ...options.cache, path: resolve(output, options.cache.path) };
    this.#options = { ...options, cache };
    this.#progress = {
      target: new Target(root, new Claims(root, run.owners), gameServer.uid, log),
      workspace: new Workspace(root, run.id),
      installed: new Map(),
      transfers: new Map(),
    };
    this.#progress.target.open();
    this.#progress.workspace.sweep();
  }

  async attempt(context: StepContext): Promise<object> {
    try {
      const result = await this.#install(context);
      this.#end();
      return result;
    } catch (error) {
      // Parts of downloads stay for as long as another attempt may follow.
      if (context.signal.aborted || !isRetryable(error)) this.#end();
      else if (!this.#hasUndo) context.onUndo(() => this.#end());
      this.#hasUndo = true;
      throw error;
    }
  }

  async #install(context: StepContext): Promise<object> {
    const [options, progress] = [this.#options, this.#progress];
    const { target, installed } = progress;
    const cache = options.cache && (await new Cache(options.cache, context).open());
    this.#mods ??= await resolveMods({
      options,
      context,
      cache,
      replies: this.#replies,
      claims: target.claims,
    });
    await installAll(this.#mods, { options, context, cache, progress });
    const pruned = options.prune ? target.prune(this.#mods) : 0;
    if (pruned > 0) context.log.info(`removed ${pruned} of the mods of earlier runs`);
    await cache?.trim();
    const items = this.#mods.map((mod) => describe(mod, installed.get(mod) as Installed, target.root));
    return { folder: target.root, items };
  }

  #end(): void {
    const { target, workspace, installed } = this.#progress;
    workspace.cleanUp();
    target.claims.release((mod) => installed.has(mod));
  }
}

function describe(mod: Mod, installed: Installed, root: string): object {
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
