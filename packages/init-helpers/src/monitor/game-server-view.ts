import type { AgonesClient, GameServer } from "#sdk";
import { onAbort, startTimer } from "../support/deadline.ts";
import type { Logger } from "../support/log.ts";

export const LAST_ALLOCATED = "agones.dev/last-allocated";
const START_UP_STATES = ["PortAllocation", "Creating", "Starting", "Scheduled"];

/** Names the latest allocation. It stays when the server returns to Ready. */
export function allocationOf({ annotations }: GameServer): string | undefined {
  return annotations[LAST_ALLOCATED];
}

/** The newest GameServer known. The watch and a read can overtake each other; this never goes back. */
export class GameServerView {
  current: GameServer;
  /** Whether it has been seen past start-up. */
  started = false;
  /** Whether the watch is open. */
  live = false;
  /** Counts the breaks in the watch. At each, the sidecar may have lost the writes that it acknowledged. */
  outages = 0;
  readonly #sdk: AgonesClient;
  readonly #listeners = new Set<() => void>();

  constructor(sdk: AgonesClient, first: GameServer, log: Logger) {
    this.#sdk = sdk;
    this.current = first;
    this.#accept(first);
    sdk.watchGameServer(
      (gameServer) => {
        if (!this.live && this.outages > 0) log.info("the sidecar is back");
        if (gameServer.state !== this.current.state && !isOlder(gameServer, this.current)) {
          log.info(`the GameServer is ${gameServer.state}`);
        }
        this.live = true;
        this.#accept(gameServer);
      },
      ({ message }) => {
        log.warn(message);
        this.live = false;
        this.outages++;
        this.#notify();
      },
    );
  }

  /** Asks the sidecar, in case the watch lags. */
  async refresh(timeoutMs: number): Promise<GameServer> {
    this.#accept(await this.#sdk.getGameServer({ timeoutMs }));
    return this.current;
  }

  /** Calls `listener` now and after each change. Returns the function that stops that. */
  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    listener();
    return () => this.#listeners.delete(listener);
  }

  /** Resolves to whether `holds` came true before the timeout or the abort. */
  async until(holds: () => boolean, timeoutMs: number, signal: AbortSignal): Promise<boolean> {
    const cleanUps: (() => void)[] = [];
    const held = await new Promise<boolean>((resolve) => {
      cleanUps.push(
        this.subscribe(() => holds() && resolve(true)),
        startTimer(timeoutMs, () => resolve(false)),
        onAbort(signal, () => resolve(false)),
      );
    });
    for (const cleanUp of cleanUps) cleanUp();
    return held;
  }

  #accept(gameServer: GameServer): void {
    if (!isOlder(gameServer, this.current)) {
      this.current = gameServer;
      this.started ||= !START_UP_STATES.includes(gameServer.state);
    }
    this.#notify();
  }

  #notify(): void {
    for (const listener of [...this.#listeners]) listener();
  }
}

/** The generation misses changes to metadata alone, such as a second allocation. Local sidecars number nothing. */
function isOlder({ resourceVersion }: GameServer, than: GameServer): boolean {
  const numbered = /^\d+$/.test(resourceVersion) && /^\d+$/.test(than.resourceVersion);
  return numbered && BigInt(resourceVersion) < BigInt(than.resourceVersion);
}
