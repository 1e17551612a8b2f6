import { isDeepStrictEqual } from "node:util";
import type { GameServer } from "#sdk";
import { messageOf } from "../support/errors.ts";
import { SDK_KEY_PREFIX } from "../support/suggest.ts";
import type { MonitorContext } from "./context.ts";
import { allocationOf, LAST_ALLOCATED } from "./game-server-view.ts";
import type { RecordKeeper } from "./record.ts";
import type { StateCalls } from "./state-calls.ts";

const MAX_WAITING = 64;

export interface AllocationWork {
  /** Safe to repeat after a restart. */
  updateOutput(gameServer: GameServer): void;
  /** Runs once for each allocation. */
  hook: ((gameServer: GameServer) => Promise<void>) | undefined;
}

/** Handles each allocation in turn, beside the probes and pings. */
export class Allocations {
  readonly #context: MonitorContext;
  readonly #record: RecordKeeper;
  readonly #work: AllocationWork;
  /** The first is being handled. */
  readonly #queue: { gameServer: GameServer; allocation: string; restamped: boolean }[] = [];
  #draining: Promise<void> | undefined;

  constructor(context: MonitorContext, record: RecordKeeper, calls: StateCalls, work: AllocationWork) {
    this.#context = context;
    this.#record = record;
    this.#work = work;
    const { view, log } = context;
    let seen: string | undefined;
    view.subscribe(() => {
      const gameServer = view.current;
      const allocation = allocationOf(gameServer);
      if (allocation === undefined || allocation === seen) return;
      seen = allocation;
      const restamped = calls.reallocated !== undefined && sameMetadata(gameServer, calls.reallocated);
      calls.reallocated = undefined;
      if (this.#queue.push({ gameServer, allocation, restamped }) > MAX_WAITING) {
        const [dropped] = this.#queue.splice(1, 1);
        log.error(`the allocation of ${dropped?.allocation} is skipped: ${MAX_WAITING} are waiting`);
      }
      this.#draining ??= this.#drain();
    });
  }

  get busy(): boolean {
    return this.#queue.length > 0;
  }

  /** Resolves when the running command has ended. Call it after the signal has aborted. */
  async ended(): Promise<void> {
    await this.#draining;
  }

  async #drain(): Promise<void> {
    const { view, log, signal } = this.#context;
    const { updateOutput, hook } = this.#work;
    await this.#record.settled;
    for (let next = this.#queue[0]; next && !signal.aborted; next = this.#queue[0]) {
      const { gameServer, allocation, restamped } = next;
      const isNew = allocation !== this.#record.handledAllocation;
      if (isNew && !restamped) log.info(`allocated at ${allocation}`);
      updateOutput(gameServer);
      const ended = ["Shutdown", "Unhealthy", "Error"].includes(view.current.state);
      if (hook && isNew && !ended) {
        try {
          if (!restamped) await hook(gameServer);
        } catch (error) {
          // One that the monitor's own end cut short is left to the next monitor.
          if (signal.aborted) break;
          log.error(`onAllocation failed, and is not repeated: ${messageOf(error)}`);
        }
        this.#record.markHandled(allocation);
      }
      this.#queue.shift();
    }
    this.#draining = undefined;
  }
}

/** Whether they differ in nothing that an allocator or a match would set, other than the allocation's time. */
function sameMetadata(a: GameServer, b: GameServer): boolean {
  const metadata = ({ labels, annotations }: GameServer): unknown => [
    labels,
    Object.entries(annotations)
      .filter(([key]) => key !== LAST_ALLOCATED && !key.startsWith(SDK_KEY_PREFIX))
      .sort(),
  ];
  return isDeepStrictEqual(metadata(a), metadata(b));
}
