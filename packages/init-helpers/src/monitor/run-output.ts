import { existsSync } from "node:fs";
import type { GameServer } from "#sdk";
import type { TemplateScope } from "../core/contexts.ts";
import type { Session } from "../core/session.ts";
import { assertWritableFolder, writeFilesAtomically } from "../output/files.ts";
import type { StepResults } from "../output/state-file.ts";
import { type InitState, readState, STATE_FILE, stateFile } from "../output/state-file.ts";
import { messageOf } from "../support/errors.ts";

/** What `run` left in the output folder, which may be read-only or absent. */
export class RunOutput {
  readonly #session: Session;
  #state: InitState | undefined;
  #exported = new Map<string, string>();
  #unreadable = false;

  constructor(session: Session) {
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

  scope(gameServer: GameServer): TemplateScope {
    return this.#session.scope(gameServer, this.steps(gameServer), this.#exported);
  }

  /** Rewrites `agones.json`, if the folder allows that. Never throws. */
  update(gameServer: GameServer): void {
    const { output, log } = this.#session;
    this.#load();
    // It may be a later release's file.
    if (this.#unreadable) return;
    try {
      const file = stateFile(output, { ...this.#state, gameServer, steps: this.steps(gameServer) });
      if (isWritable(output)) writeFilesAtomically([file]);
      else log.info(`${STATE_FILE} is not updated: ${output} is absent or read-only`);
    } catch (error) {
      log.error(messageOf(error));
    }
  }

  /** The first good reading is kept, since the game may be able to change the files later. */
  #load(): void {
    if (this.#state) return;
    const { output, log } = this.#session;
    try {
      try {
        this.#state = readState(output);
      } finally {
        this.#exported = this.#session.loadExportedEnv(this.#state);
      }
      this.#unreadable = false;
    } catch (error) {
      this.#unreadable = true;
      log.warn(`what run left is ignored: ${messageOf(error)}`);
    }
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
