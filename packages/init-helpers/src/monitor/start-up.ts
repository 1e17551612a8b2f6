import type { GameServer } from "#sdk";
import { endedBecause } from "../core/sidecar.ts";
import { nowMs } from "../support/deadline.ts";
import { formatDuration } from "../support/duration.ts";
import type { MonitorContext } from "./context.ts";
import type { StateCalls } from "./state-calls.ts";
import type { Verdict } from "./verdict.ts";

const PROGRESS_INTERVAL_MS = 10_000;

/** Takes a GameServer from start-up to Ready, or to Shutdown when the grace period runs out. */
export class StartUp {
  readonly #context: MonitorContext;
  readonly #verdict: Verdict;
  readonly #calls: StateCalls;
  readonly #graceMs: number;
  /** On the monotonic clock. */
  readonly #startedAt: number;
  #reportedAt = Number.NEGATIVE_INFINITY;
  /** Until the game is up, or the log has said that it is not. */
  #neverUp = true;

  /** `grace.startedAt` is in milliseconds since the Unix epoch. */
  constructor(
    context: MonitorContext,
    verdict: Verdict,
    calls: StateCalls,
    grace: { startedAt: number; lengthMs: number },
  ) {
    this.#context = context;
    this.#verdict = verdict;
    this.#calls = calls;
    this.#graceMs = grace.lengthMs;
    this.#startedAt = nowMs() - (Date.now() - grace.startedAt);
  }

  /** Whether health pings are sent though the game is not up. */
  get inGrace(): boolean {
    return !this.#context.view.started && nowMs() - this.#startedAt < this.#graceMs;
  }

  /** Acts on the latest probe. */
  advance(): void {
    const { view, log } = this.#context;
    const verdict = this.#verdict;
    this.#neverUp &&= !verdict.up;
    if (view.started) {
      this.#reportNeverUp();
      return;
    }
    const starting = ({ state }: GameServer): boolean =>
      !view.started && (state === "Starting" || state === "Scheduled");
    if (verdict.problem === undefined) {
      this.#calls.request({
        call: "ready",
        wanted: (gameServer) => starting(gameServer) && verdict.up && verdict.problem === undefined,
        announce: () => log.info("calling Ready"),
      });
    } else if (this.inGrace) this.#reportProgress(verdict.problem);
    else {
      const limit = `the start-up grace period of ${formatDuration(this.#graceMs)}`;
      this.#calls.request({
        call: "shutdown",
        wanted: (gameServer) => starting(gameServer) && verdict.problem !== undefined,
        announce: () =>
          log.error(
            `calling Shutdown: the game was not up within ${limit} (${verdict.problem}); see the game's log, check the probe's port, or raise monitor.startupGrace`,
          ),
      });
    }
  }

  /** The grace period can be over with no probe passed: after a restart, or when something else called Ready. */
  #reportNeverUp(): void {
    const { view, log } = this.#context;
    const { problem } = this.#verdict;
    if (!this.#neverUp || problem === undefined || endedBecause(view.current)) return;
    this.#neverUp = false;
    log.error(
      `the GameServer is ${view.current.state} and the game is not up, so no health pings are sent: ${problem}`,
    );
  }

  #reportProgress(problem: string): void {
    if (nowMs() - this.#reportedAt < PROGRESS_INTERVAL_MS) return;
    this.#reportedAt = nowMs();
    const waitedMs = Math.round((nowMs() - this.#startedAt) / 1000) * 1000;
    this.#context.log.info(`waiting for the game (${formatDuration(waitedMs)}): ${problem}`, { waitedMs });
  }
}
