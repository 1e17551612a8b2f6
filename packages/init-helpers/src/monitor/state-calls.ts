import { AgonesError, type GameServer } from "#sdk";
import { endedBecause } from "../core/sidecar.ts";
import { sleep } from "../support/deadline.ts";
import { formatDuration } from "../support/duration.ts";
import { messageOf } from "../support/errors.ts";
import { CALL_TIMEOUT_MS, type MonitorContext, SETTLE_MS } from "./context.ts";
import { allocationOf } from "./game-server-view.ts";

const SLOW_MS = 10_000;

export interface StateCall {
  call: "ready" | "shutdown";
  /** Logs the reason, just before the call. */
  announce(): void;
  /** Asked again of a fresh GameServer. */
  wanted(gameServer: GameServer): boolean;
}

/**
 * Makes one state call at a time. The sidecar applies a call late and to whatever state it then finds, so a
 * call is repeated only if the sidecar may have lost it, and only after its reason has been checked anew.
 */
export class StateCalls {
  /** Set while an allocation is being saved by a call of Allocate, which stamps it once more. */
  reallocated: GameServer | undefined;
  readonly #context: MonitorContext;
  #busy = true;

  /** No call is made until `settled` resolves. */
  constructor(context: MonitorContext, settled: Promise<void>) {
    this.#context = context;
    void settled.then(() => {
      this.#busy = false;
    });
  }

  /** Does nothing while a call is under way: ask again after the next probe. */
  request(request: StateCall): void {
    const { view, log, signal } = this.#context;
    if (this.#busy || !view.live || endedBecause(view.current) || !request.wanted(view.current)) return;
    this.#busy = true;
    void this.#attempt(request)
      .catch(async (error: unknown) => {
        if (!signal.aborted) log.warn(messageOf(error));
        await sleep(SETTLE_MS, signal).catch(() => {});
      })
      .then(() => {
        this.#busy = false;
      });
  }

  async #attempt({ call, announce, wanted }: StateCall): Promise<void> {
    const { sdk, view, log, signal } = this.#context;
    const { outages } = view;
    const before = await view.refresh(CALL_TIMEOUT_MS);
    if (view.outages !== outages || endedBecause(before) || !wanted(before)) return;
    announce();

    // Every update counts here, since the order of the new state and a new allocation matters.
    let next: GameServer | undefined;
    const unsubscribe = view.subscribe(() => {
      if (movedOn(view.current, before)) next ??= view.current;
    });
    try {
      const delivered = await sdk[call]({ timeoutMs: CALL_TIMEOUT_MS, signal }).then(
        () => true,
        (error: unknown) => {
          if (!(error instanceof AgonesError && error.outcomeUnknown)) throw error;
          log.warn(error.message);
          return false;
        },
      );
      const decided = (): boolean => next !== undefined || view.outages !== outages || signal.aborted;
      if (delivered && !(await view.until(decided, SLOW_MS, signal))) {
        log.warn(`the sidecar has not stored the call after ${formatDuration(SLOW_MS)}; see its log`);
        await view.until(decided, Number.POSITIVE_INFINITY, signal);
      }
      // If only the connection broke, the sidecar still holds the call.
      await view.until(() => next !== undefined, SETTLE_MS, signal);
    } finally {
      unsubscribe();
    }
    if (next && before.state === "Allocated" && allocationOf(next) !== allocationOf(before)) {
      await this.#takeBack(next);
    }
  }

  /** An allocation came while the call was pending. A later state call replaces a pending one. */
  async #takeBack(allocated: GameServer): Promise<void> {
    const { sdk, view, log, signal } = this.#context;
    if (endedBecause(allocated)) return;
    log.warn("the GameServer was allocated again meanwhile, so it is kept Allocated");
    this.reallocated = allocated;
    try {
      await sdk.allocate({ signal });
      await view.until(() => allocationOf(view.current) !== allocationOf(allocated), SLOW_MS, signal);
    } finally {
      this.reallocated = undefined;
    }
  }
}

function movedOn(now: GameServer, before: GameServer): boolean {
  // The controller takes a server from Starting to Scheduled whatever the monitor asked for.
  const scheduled = now.state === "Scheduled";
  return (
    (now.state !== before.state && !scheduled) ||
    allocationOf(now) !== allocationOf(before) ||
    endedBecause(now) !== undefined
  );
}
