import { existsSync } from "node:fs";
import type { GameServer } from "#sdk";
import type { Config } from "../config/load-config.ts";
import { Template } from "../config/values.ts";
import { assertWritableFolder, writeFilesAtomically } from "../output/files.ts";
import { type InitState, readExportedEnv, readState, STATE_FILE, stateFile } from "../output/state-file.ts";
import type { Scope, Session } from "../pipeline/session.ts";
import type { StepResults } from "../pipeline/step.ts";
import { messageOf } from "../support/errors.ts";

/** What `run` left in the output folder, which may be read-only or absent. */
export class RunOutput {
  readonly #config: Config;
  readonly #session: Session;
  #state: InitState | undefined;
  #exported = new Map<string, string>();
  #unreadable = false;

  constructor(config: Config, session: Session) {
    this.#config = config;
    this.#session = session;
    this.#load();
  }

  /** The GameServer as `run` saw it, for when the sidecar never answers. */
  get gameServer(): GameServer | undefined {
    return this.#state?.gameServer;
  }

  steps({ uid }: GameServer): StepResults {
    return this.#state?.gameServer.uid === uid ? this.#state.steps : {};
  }

  scope(gameServer: GameServer): Scope {
    return this.#session.scope(gameServer, this.steps(gameServer), this.#exported);
  }

  /** Rewrites `agones.json`, if the folder allows that. Never throws. */
  update(gameServer: GameServer): void {
    const { output, redactor, log } = this.#session;
    this.#load();
    // It may be a later release's file.
    if (this.#unreadable) return;
    try {
      const file = stateFile(output, { gameServer, steps: this.steps(gameServer) }, redactor);
      if (isWritable(output)) writeFilesAtomically([file]);
      else log.info(`${STATE_FILE} is not updated: ${output} is absent or read-only`);
    } catch (error) {
      log.error(messageOf(error));
    }
  }

  /** The first good reading is kept, since the game may be able to change the files later. */
  #load(): void {
    if (this.#state) return;
    const { output, redactor, log } = this.#session;
    try {
      this.#exported = readExportedEnv(output);
      this.#state = readState(output);
      this.#unreadable = false;
    } catch (error) {
      this.#unreadable = true;
      log.warn(`what run left is ignored: ${messageOf(error)}`);
    }
    for (const value of secretValues(this.#exported, this.#state, this.#config)) redactor.add(value);
  }
}

function isWritable(folder: string): boolean {
  try {
    assertWritableFolder(folder);
    return existsSync(folder);
  } catch {
    return false;
  }
}

/**
 * `agones.env` does not say which values are secret, so each one is, unless the GameServer gave it, a
 * template of an `env` step alone can have made it, or `run` left it unmasked among the steps' results.
 */
function secretValues(exported: Map<string, string>, state: InitState | undefined, config: Config): string[] {
  const plain = new Set<unknown>();
  const secret = new Set<unknown>();
  for (const { uses, options } of config.groups.flat()) {
    if (uses !== "env") continue;
    for (const [name, source] of (options as { vars: Map<string, unknown> }).vars) {
      (source instanceof Template ? plain : secret).add(name);
    }
  }
  const results = JSON.stringify(state?.steps ?? {});
  const isPlain = (name: string, value: string): boolean =>
    plain.has(name) ||
    /^GAMESERVER_(NAME|NAMESPACE|ADDRESS|PORT(_\w+)?)$/.test(name) ||
    results.includes(`:${JSON.stringify(value)}`);
  return [...exported].flatMap(([name, value]) => (secret.has(name) || !isPlain(name, value) ? [value] : []));
}
