import { type AgonesError, invalidArgument, quote } from "../errors.ts";
import type { GameServer } from "../game-server.ts";
import { pollingWatch } from "../transport/polling-watch.ts";
import type { Receiver, Transport, Watch } from "../transport/transport.ts";
import { fromWire } from "../wire/game-server.ts";
import type { GameServer as WireGameServer } from "../wire/generated/messages.ts";
import { readOnce, recoverMissedUpdate } from "./missed-update.ts";
import { retry } from "./retry.ts";
import type { Scope } from "./scope.ts";
import { isOlder } from "./write-delay.ts";

export type WatchMode = "stream" | "poll";

/** Returns the validated `watch` option, or its default. */
export function watchModeOf({ watch = "stream" }: { watch?: WatchMode }): WatchMode {
  if (watch === "stream" || watch === "poll") return watch;
  throw invalidArgument(`option watch must be stream or poll, but is ${quote(watch)}`);
}

/** Neither method may throw, or change the GameServer. */
interface Subscriber {
  update(gameServer: GameServer): void;
  /** Called once per outage, and once more if the sidecar comes back but rejects the watch. */
  outage?(error: AgonesError): void;
}

/**
 * Shares one watch stream. The sidecar never frees a stream, so it stays open between subscribers, but then does
 * not keep the process alive. A stream that breaks is reopened as soon as it has a subscriber.
 */
export class WatchHub {
  /** The latest update; undefined while no stream is live. */
  current: GameServer | undefined;
  /** Counts the streams that went live. A change means that the sidecar may have restarted. */
  epoch = 0;
  /** Called with each update before the subscribers are. It opens no stream. */
  readonly taps = new Set<(gameServer: GameServer) => void>();
  readonly #transport: Transport;
  readonly #mode: WatchMode;
  readonly #lifetime: Scope;
  readonly #observe: (gameServer: GameServer) => void;
  readonly #subscribers = new Set<Subscriber>();
  #stream: Scope | undefined;
  #watch: Watch | undefined;
  #outage: AgonesError | undefined;

  constructor(
    transport: Transport,
    lifetime: Scope,
    observe: (gameServer: GameServer) => void,
    mode: WatchMode = "stream",
  ) {
    this.#mode = mode;
    this.#transport = transport;
    this.#lifetime = lifetime;
    this.#observe = observe;
  }

  /** Whether a stream is live or being opened. */
  get isOpen(): boolean {
    return this.#stream !== undefined;
  }

  /**
   * Subscribes until `scope` ends. With `catchUp`, the subscriber first gets the current GameServer or
   * outage.
   */
  subscribe(scope: Scope, subscriber: Subscriber, catchUp = true): void {
    if (scope.reason) return;
    const { current } = this;
    const outage = this.#outage;
    if (catchUp && current && this.#subscribers.size === 0) {
      this.#resume(scope, subscriber);
      return;
    }
    this.#subscribers.add(subscriber);
    scope.onEnd(() => this.#unsubscribe(subscriber));
    if (!this.#stream) this.#open();
    this.#watch?.keepProcessAlive(true);
    if (!catchUp) return;
    queueMicrotask(() => {
      // If a newer update or outage arrived meanwhile, the subscriber has already received it.
      if (scope.reason || current !== this.current) return;
      if (current) subscriber.update(current);
      else if (outage && outage === this.#outage) subscriber.outage?.(outage);
    });
  }

  /**
   * Starts a subscriber on an idle stream from a fresh read, as a new stream would. The stream's last update can be
   * out of date: Agones' local mode sends none for a counter or list.
   */
  #resume(scope: Scope, { update, outage }: Subscriber): void {
    let first: GameServer | undefined;
    const deliver = (gameServer: GameServer): void => {
      first ??= gameServer;
      if (!isOlder(gameServer, first)) update(gameServer);
    };
    this.subscribe(scope, { update: deliver, outage }, false);
    void readOnce(this.#transport, scope).then((read) => {
      if (!first && !scope.reason && this.current) deliver(read ?? this.current);
    });
  }

  #unsubscribe(subscriber: Subscriber): void {
    this.#subscribers.delete(subscriber);
    if (this.#subscribers.size > 0) return;
    if (this.current) this.#watch?.keepProcessAlive(false);
    else this.#close();
  }

  #close(): void {
    this.#stream?.end();
    this.#stream = this.current = this.#outage = undefined;
  }

  #open(): void {
    const stream = this.#lifetime.child(Infinity);
    this.#stream = stream;
    const follow = (): Promise<never> =>
      stream.wait<never>((_, reject) => {
        let open = true;
        let recovery: Scope | undefined;
        const publish = (gameServer: GameServer): void => this.#publish(gameServer);
        const receiver: Receiver<WireGameServer> = {
          message: (message) => {
            if (!open) return;
            const gameServer = fromWire(message);
            if (recovery) recovery.end();
            else if (this.#mode === "stream") {
              recovery = stream.child(Infinity);
              // This rejects only when its scope ends, which is not a failure.
              recoverMissedUpdate(this.#transport, recovery, gameServer, publish).catch(() => {});
            }
            publish(gameServer);
          },
          error: (error) => {
            if (!open) return;
            reject(error);
            this.#fail(error);
          },
        };
        const exchange =
          this.#mode === "poll" ? pollingWatch(this.#transport, receiver) : this.#transport.watch(receiver);
        this.#watch = exchange;
        return () => {
          open = false;
          this.#watch = undefined;
          recovery?.end();
          exchange.cancel();
        };
      });
    // This rejects only when the stream's scope ends, which is not a failure.
    retry(stream, follow, () => true).catch(() => {});
  }

  #publish(gameServer: GameServer): void {
    if (!this.current) this.epoch++;
    this.current = gameServer;
    this.#outage = undefined;
    this.#observe(gameServer);
    for (const tap of this.taps) tap(gameServer);
    this.#each((subscriber) => subscriber.update(gameServer));
  }

  #fail(error: AgonesError): void {
    this.current = undefined;
    if (this.#subscribers.size === 0) {
      this.#close();
      return;
    }
    if (this.#outage && (this.#outage.code !== "UNAVAILABLE" || error.code === "UNAVAILABLE")) return;
    this.#outage = error;
    this.#each((subscriber) => subscriber.outage?.(error));
  }

  /** Visits each subscriber, except any that is added or removed during the loop. */
  #each(visit: (subscriber: Subscriber) => void): void {
    for (const subscriber of [...this.#subscribers]) {
      if (this.#subscribers.has(subscriber)) visit(subscriber);
    }
  }
}
