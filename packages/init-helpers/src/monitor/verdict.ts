import type { ProbeOptions } from "../config/monitor-options.ts";
import type { Logger } from "../support/log.ts";
import type { Reading } from "./prober.ts";

type Thresholds = Pick<ProbeOptions, "successThreshold" | "failureThreshold">;

/** Whether the game is up, by the probe's thresholds. */
export class Verdict {
  up = false;
  /** Why the latest probe failed, if it did. */
  problem: string | undefined;
  readonly #thresholds: Thresholds;
  readonly #log: Logger;
  /** Readings in a row that disagree with `up`. */
  #streak = 0;
  #presumedUp: boolean;

  /** A game that was up before the monitor restarted needs just one pass, so that its pings resume in time. */
  constructor(thresholds: Thresholds, presumedUp: boolean, log: Logger) {
    this.#thresholds = thresholds;
    this.#presumedUp = presumedUp;
    this.#log = log;
  }

  /** Returns whether this reading brought the game up. */
  add(reading: Reading): boolean {
    const { successThreshold, failureThreshold } = this.#thresholds;
    const earlierProblem = this.problem;
    this.problem = reading.passed ? undefined : reading.problem;
    if (this.problem !== undefined && earlierProblem === undefined && this.up) {
      this.#log.warn(`a probe failed: ${this.problem}`);
    }
    this.#streak = reading.passed === this.up ? 0 : this.#streak + 1;
    if (this.#streak < (this.up ? failureThreshold : this.#presumedUp ? 1 : successThreshold)) return false;
    this.up = !this.up;
    this.#streak = 0;
    this.#presumedUp = false;
    if (this.up) this.#log.info("the game is up");
    else this.#log.error(`the game is down, so health pings stop: ${this.problem}`);
    return this.up;
  }
}
