import { endedBecause } from "../core/sidecar.ts";
import type { Players } from "../probes/probe.ts";
import { nowMs } from "../support/deadline.ts";
import { messageOf } from "../support/errors.ts";
import { type MonitorContext, SETTLE_MS } from "./context.ts";

/** Keeps a counter equal to the game's players, and writes only what differs. */
export class CounterMirror {
  readonly #context: MonitorContext;
  readonly #name: string;
  /** The last write, which the GameServer does not show yet. One that never shows is made again. */
  #written: (Players & { at: number }) | undefined;
  #busy = false;
  #failure: string | undefined;

  constructor(context: MonitorContext, name: string) {
    this.#context = context;
    this.#name = name;
  }

  /** Does nothing while a write is under way: the next probe catches up. */
  add({ count, capacity }: Players): void {
    const { view } = this.#context;
    if (this.#busy || !view.live || endedBecause(view.current)) return;
    const { counters } = view.current;
    const stored = Object.hasOwn(counters, this.#name) ? counters[this.#name] : undefined;
    if (!stored) {
      this.#warn("the GameServer has no such counter; declare it under spec.counters");
      return;
    }
    const written = this.#written;
    const known = written && nowMs() - written.at < 2 * SETTLE_MS ? written : stored;
    // Reserved slots let a game go past its capacity, which a counter cannot.
    const wanted = { count, capacity: Math.max(capacity, count) };
    if (wanted.count === known.count && wanted.capacity === known.capacity) return;
    this.#busy = true;
    // The sidecar checks a count against the capacity that it has, and may have lost the last one written.
    void this.#write(
      wanted,
      wanted.capacity !== known.capacity || count > Number(stored.capacity),
      known.count,
    );
  }

  async #write(wanted: Players, withCapacity: boolean, knownCount: unknown): Promise<void> {
    const { sdk, signal } = this.#context;
    try {
      if (withCapacity) await sdk.beta.setCounterCapacity(this.#name, wanted.capacity, { signal });
      if (wanted.count !== knownCount) await sdk.beta.setCounterCount(this.#name, wanted.count, { signal });
      this.#written = { ...wanted, at: nowMs() };
      this.#failure = undefined;
    } catch (error) {
      this.#written = undefined;
      if (!signal.aborted) this.#warn(messageOf(error));
    } finally {
      this.#busy = false;
    }
  }

  #warn(failure: string): void {
    if (failure !== this.#failure)
      this.#context.log.warn(`the counter "${this.#name}" is not updated: ${failure}`);
    this.#failure = failure;
  }
}
