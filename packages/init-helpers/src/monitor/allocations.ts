import { isDeepStrictEqual } from "node:util";
import { type GameServer, LAST_ALLOCATED_ANNOTATION, SDK_KEY_PREFIX } from "#sdk";
import { messageOf } from "../support/errors.ts";
import type { MonitorContext } from "./context.ts";
import { allocationOf } from "./game-server-view.ts";
import type { RecordKeeper } from "./record.ts";
import type { StateCalls } from "./state-calls.ts";

const MAX_WAITING = 64;

export interface AllocationWork {
  /** Rewrites `agones.json`. It is safe to repeat after a restart. */
  updateOutput(gameServer: GameServer): void;
  /** Runs once for each allocation. */
  onAllocation: ((gameServer: GameServer) => Promise<void>) | undefined;
}

/** Handles allocations one at a time, while probes and pings continue. */
export class Allocations {
  readonly #context: MonitorContext;
  readonly #record: RecordKeeper;
  readonly #work: AllocationWork;
  /** The first entry is the one being handled. `isOwnCall` marks one caused by the monitor's own Allocate call. */
  readonly #queue: { gameServer: GameServer; allocation: string; isOwnCall: boolean }[] = [];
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
      const isOwnCall = calls.reallocated !== undefined && sameMetadata(gameServer, calls.reallocated);
      calls.reallocated = undefined;
      if (this.#queue.push({ gameServer, allocation, isOwnCall }) > MAX_WAITING) {
        const [dropped] = this.#queue.splice(1, 1);
        log.error(
          `skipping the allocation made at ${dropped?.allocation}: ${MAX_WAITING} others are already waiting`,
        );
      }
      this.#draining ??= this.#drain();
    });
  }

  get busy(): boolean {
    return this.#queue.length > 0;
  }

  async #drain(): Promise<void> {
    const { view, log, signal } = this.#context;
    const { updateOutput, onAllocation } = this.#work;
    await this.#record.settled;
    for (let next = this.#queue[0]; next && !signal.aborted; next = this.#queue[0]) {
      const { gameServer, allocation, isOwnCall } = next;
      const isNew = allocation !== this.#record.handledAllocation;
      if (isNew && !isOwnCall) log.info(`allocated at ${allocation}`);
      updateOutput(gameServer);
      const ended = ["Shutdown", "Unhealthy", "Error"].includes(view.current.state);
      if (onAllocation && isNew && !ended) {
        try {
          if (!isOwnCall) await onAllocation(gameServer);
        } catch (error) {
          // A hook that was interrupted because the monitor is stopping runs again after the restart.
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

/** Compares labels and annotations, ignoring the allocation time and the annotations written through the SDK. */
function sameMetadata(a: GameServer, b: GameServer): boolean {
  const metadata = ({ labels, annotations }: GameServer): unknown => [
    labels,
    Object.entries(annotations)
      .filter(([key]) => key !== LAST_ALLOCATED_ANNOTATION && !key.startsWith(SDK_KEY_PREFIX))
      .sort(),
  ];
  return isDeepStrictEqual(metadata(a), metadata(b));
}
