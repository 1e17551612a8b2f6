import type { MonitorContext } from "./context.ts";
import type { RecordKeeper } from "./record.ts";

const IDLE_STATES = ["RequestReady", "Ready", "Reserved"];

/**
 * Remembers whether this server holds a match: its game has been up while it was Allocated, and it has not been
 * offered again since. The GameServer cannot tell that at the end, since both an idle server and an allocated one go
 * to Shutdown, and the time of the last allocation stays on a server that is Ready again.
 */
export class Match {
  wasPlayed: boolean;
  readonly #context: MonitorContext;
  readonly #record: RecordKeeper;
  #gameAnswers = false;

  /** `recycles` means that `whenEmpty` calls Ready, so a server that has ended may have been idle since the record was stored. */
  constructor(context: MonitorContext, record: RecordKeeper, recycles: boolean) {
    this.#context = context;
    this.#record = record;
    this.wasPlayed = record.inMatch && (context.view.current.state === "Allocated" || !recycles);
    context.view.subscribe(() => this.#update());
  }

  add(gameAnswers: boolean): void {
    this.#gameAnswers = gameAnswers;
    this.#update();
  }

  #update(): void {
    const { state } = this.#context.view.current;
    if (IDLE_STATES.includes(state)) this.wasPlayed = false;
    else if (state === "Allocated" && this.#gameAnswers) this.wasPlayed = true;
    this.#record.markInMatch(this.wasPlayed);
  }
}
