import type { GameServer } from "#sdk";
import type { TemplateScope } from "../core/contexts.ts";
import type { Session } from "../core/session.ts";
import { isWritableFolder, writeFilesAtomically } from "../output/files.ts";
import { type InitState, readState, STATE_FILE, type StepResults, stateFile } from "../output/state-file.ts";
import { messageOf } from "../support/errors.ts";

/** The files that `run` wrote. The output folder may be read-only or missing. */
export class RunOutput {
  readonly #session: Session;
  #state: InitState | undefined;
  #exported = new Map<string, string>();
  #unreadable = false;

  constructor(session: Session) {
    this.#session = session;
    this.#load();
  }

  /** The GameServer as `run` saw it, used if the sidecar never answers. */
  get gameServer(): GameServer | undefined {
    return this.#state?.gameServer;
  }

  /** The steps' results, unless the file was written for another GameServer. */
  steps({ uid }: GameServer): StepResults {
    return this.#state?.gameServer.uid === uid ? this.#state.steps : {};
  }

  /** Text that a template derives from a secret, such as its hash, is masked in the log too. */
  scope(gameServer: GameServer): TemplateScope {
    const scope = this.#session.scope(gameServer, this.steps(gameServer), this.#exported);
    return {
      ...scope,
      render: (template, options) => scope.render(template, { trackSecrets: true, ...options }),
    };
  }

  /** Replaces the GameServer in `agones.json` and keeps the rest, if the folder is writable. Never throws. */
  update(gameServer: GameServer): void {
    const { output, log } = this.#session;
    this.#load();
    // A file that cannot be read may come from a newer release, so it must not be overwritten.
    if (this.#unreadable) return;
    try {
      const file = stateFile(output, { ...this.#state, gameServer, steps: this.steps(gameServer) });
      if (isWritableFolder(output)) writeFilesAtomically([file]);
      else log.info(`${STATE_FILE} is not updated: ${output} is missing or read-only`);
    } catch (error) {
      log.error(messageOf(error));
    }
  }

  /** The game may be able to change the files later, so they are not read again after the first success. */
  #load(): void {
    if (this.#state) return;
    const { output, log } = this.#session;
    try {
      try {
        this.#state = readState(output);
      } finally {
        // Even if agones.json is unreadable, the exported values must be masked in the log.
        this.#exported = this.#session.loadExportedEnv(this.#state);
      }
      this.#unreadable = false;
    } catch (error) {
      this.#unreadable = true;
      log.warn(`ignoring the files that run wrote: ${messageOf(error)}`);
    }
  }
}
