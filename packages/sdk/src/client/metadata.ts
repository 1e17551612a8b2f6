import type { WriteOptions } from "../api.ts";
import { quote } from "../errors.ts";
import type { GameServer } from "../game-server.ts";
import {
  annotationBytes,
  assertAnnotationsFit,
  MAX_ANNOTATION_BYTES,
  SDK_KEY_PREFIX,
} from "../metadata-rules.ts";
import { SetAnnotation, SetLabel } from "../wire/generated/methods.ts";
import type { Scope } from "./scope.ts";
import type { Session } from "./session.ts";
import { UpdateFeed } from "./update-feed.ts";

/** Before a larger annotation is sent, the GameServer is read again, in case others have used up the space. */
const SMALL_ANNOTATION_BYTES = 1024;

/** Writes either labels or annotations. Writes to one key stay in order, and are confirmed on request. */
export class MetadataWriter {
  readonly #session: Session;
  readonly #kind: "label" | "annotation";
  readonly #validate: (key: string, value: string) => void;
  /** The newest value sent for each prefixed key. The sidecar keeps the same map. */
  readonly #written = new Map<string, string>();

  constructor(
    session: Session,
    kind: "label" | "annotation",
    validate: (key: string, value: string) => void,
  ) {
    this.#session = session;
    this.#kind = kind;
    this.#validate = validate;
  }

  set(key: string, value: string, options?: WriteOptions): Promise<void> {
    return this.#session.run(`set the ${this.#kind} ${quote(key)}`, options, async (scope) => {
      this.#validate(key, value);
      if (options?.confirm) await this.#setAndConfirm(scope, key, value);
      else await this.#inTurn(scope, key, () => this.#send(scope, key, value));
    });
  }

  /** If the key is written again meanwhile, the newer value also confirms this write, and is the one resent. */
  async #setAndConfirm(scope: Scope, key: string, value: string): Promise<void> {
    const newest = (): string => this.#written.get(SDK_KEY_PREFIX + key) ?? value;
    const shows = (gameServer: GameServer): boolean => {
      const stored = gameServer[`${this.#kind}s`][SDK_KEY_PREFIX + key];
      return stored === value || stored === newest();
    };
    let sent = false;
    let shown = false;
    const feed = new UpdateFeed(this.#session.hub, scope, (gameServer) => {
      shown ||= sent && shows(gameServer);
    });
    while (!shown) {
      await this.#inTurn(scope, key, async () => {
        await feed.waitUntilLive();
        await this.#send(scope, key, sent ? newest() : value);
        sent = true;
      });
      await feed.until((gameServer) => {
        shown ||= shows(gameServer);
        return shown || feed.interrupted;
      });
    }
  }

  #inTurn(scope: Scope, key: string, task: () => Promise<void>): Promise<void> {
    return this.#session.queue.run(`${this.#kind} ${key}`, scope, task);
  }

  async #send(scope: Scope, key: string, value: string): Promise<void> {
    const storedKey = SDK_KEY_PREFIX + key;
    if (this.#kind === "annotation") {
      const small = Buffer.byteLength(value) <= SMALL_ANNOTATION_BYTES;
      if (!small || this.#totalBytes(storedKey, value) > MAX_ANNOTATION_BYTES / 2) {
        await this.#session.readGameServer(scope);
        // Do not await between this check and the update of `#written`, or concurrent writes could each pass
        // the check and exceed the limit together.
        assertAnnotationsFit(key, this.#totalBytes(storedKey, value));
      }
    }
    const previous = this.#written.get(storedKey);
    this.#written.set(storedKey, value);
    const method = this.#kind === "label" ? SetLabel : SetAnnotation;
    try {
      await this.#session.write(scope, method, { key, value }, "repeatable");
    } catch (error) {
      if (!scope.mayHaveWritten) {
        if (previous === undefined) this.#written.delete(storedKey);
        else this.#written.set(storedKey, previous);
      }
      throw error;
    }
  }

  #totalBytes(storedKey: string, value: string): number {
    const stored = this.#session.lastSeen?.annotations;
    return annotationBytes({ ...stored, ...Object.fromEntries(this.#written), [storedKey]: value });
  }
}
