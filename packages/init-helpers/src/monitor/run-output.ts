import { existsSync } from "node:fs";
import type { GameServer } from "#sdk";
import type { Config } from "../config/load-config.ts";
import { assertWritableFolder, writeFilesAtomically } from "../output/files.ts";
import { type InitState, readExportedEnv, readState, STATE_FILE, stateFile } from "../output/state-file.ts";
import type { Scope, Session } from "../pipeline/session.ts";
import type { StepResults } from "../pipeline/step.ts";
import { messageOf } from "../support/errors.ts";
import { Redactor } from "../support/redactor.ts";
import { exportedSecrets } from "./exported-secrets.ts";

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
      // `run` has masked the results. It knew the secrets, which the monitor can only overestimate.
      const masked = { ...gameServer, annotations: redactor.data(gameServer.annotations) };
      const file = stateFile(output, { gameServer: masked, steps: this.steps(gameServer) }, new Redactor());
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
    for (const value of exportedSecrets(this.#exported, this.#config)) redactor.add(value);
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
