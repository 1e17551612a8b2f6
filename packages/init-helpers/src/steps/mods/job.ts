import { join, resolve } from "node:path";
import type { Replies } from "../../services/modrinth/client.ts";
import type { RunContext } from "../definition.ts";
import { Cache } from "./cache.ts";
import { installAll, STEAMCMD_SLOT } from "./install-all.ts";
import { bytesOf, type Installed, type Progress } from "./installer.ts";
import { isOneFile, type Mod } from "./mod.ts";
import type { Options } from "./options.ts";
import { resolveMods } from "./resolve.ts";
import { Target } from "./target.ts";

/** One run of the step. It keeps what each attempt achieved for the next. */
export class Job {
  readonly #options: Options;
  readonly #progress: Progress;
  readonly #replies: Replies = new Map();
  #mods: Mod[] | undefined;
  #hasUndo = false;

  constructor(options: Options, { output, gameServer }: RunContext) {
    this.#options = options;
    const target = new Target(resolve(output, options.to), gameServer.uid);
    this.#progress = { target, installed: new Map(), transfers: new Map() };
  }

  async attempt(context: RunContext): Promise<object> {
    const [options, progress] = [this.#options, this.#progress];
    const { target, installed } = progress;
    const cache =
      options.cache &&
      (await new Cache(
        { ...options.cache, path: resolve(context.output, options.cache.path) },
        context,
      ).open());
    if (!this.#mods) {
      this.#mods = await resolveMods({
        options,
        context,
        cache,
        replies: this.#replies,
        claims: target.claims,
      });
      const needsSteamcmd = this.#mods.some(({ url }) => url === undefined);
      target.open([...this.#mods.map(({ slot }) => slot), ...(needsSteamcmd ? [STEAMCMD_SLOT] : [])]);
    }
    const mods = this.#mods;
    try {
      await installAll(mods, { options, context, cache, progress });
      const pruned = options.prune ? target.prune(mods) : 0;
      if (pruned > 0) context.log.info(`removed ${pruned} of the mods of earlier runs`);
    } catch (error) {
      // Parts of downloads stay for the next attempt, and go when there is none.
      if (!this.#hasUndo) context.onUndo(() => target.cleanUp());
      this.#hasUndo = true;
      throw error;
    }
    target.cleanUp();
    await cache?.trim();
    return {
      folder: target.root,
      items: mods.map((mod) => describe(mod, installed.get(mod) as Installed, target.root)),
    };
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
