import type { GameServer } from "#sdk";
import type { MonitorOptions } from "../config/monitor-options.ts";
import { nowMs } from "../support/deadline.ts";
import { formatDuration } from "../support/duration.ts";
import type { MonitorContext } from "./context.ts";
import { allocationOf } from "./game-server-view.ts";
import type { ProbeResult } from "./prober.ts";
import type { StateCalls } from "./state-calls.ts";

/** Ends an Allocated server once every probe during `whenEmpty.after` has found it empty. */
export class EmptyServer {
  readonly #context: MonitorContext;
  readonly #calls: StateCalls;
  readonly #options: NonNullable<MonitorOptions["whenEmpty"]>;
  #empty: { since: number; allocation: string | undefined } | undefined;

  constructor(context: MonitorContext, calls: StateCalls, options: NonNullable<MonitorOptions["whenEmpty"]>) {
    this.#context = context;
    this.#calls = calls;
    this.#options = options;
    context.view.subscribe(() => {
      if (!this.#isSameMatch(context.view.current)) this.#empty = undefined;
    });
  }

  /** `preparing` means that the allocation is still being set up. Nobody can join yet, so that time does not count. */
  add(result: ProbeResult, preparing: boolean): void {
    const { view, log } = this.#context;
    const { after, action } = this.#options;
    if (preparing || view.current.state !== "Allocated" || !result.passed || result.players?.count !== 0) {
      this.#empty = undefined;
      return;
    }
    this.#empty ??= { since: nowMs(), allocation: allocationOf(view.current) };
    const empty = this.#empty;
    if (nowMs() - empty.since < after) return;
    this.#calls.request({
      call: action,
      isStillNeeded: (gameServer) => this.#empty === empty && this.#isSameMatch(gameServer),
      logReason: () =>
        log.info(`calling ${action === "ready" ? "Ready" : "Shutdown"}: empty for ${formatDuration(after)}`),
    });
  }

  #isSameMatch(gameServer: GameServer): boolean {
    return gameServer.state === "Allocated" && allocationOf(gameServer) === this.#empty?.allocation;
  }
}
