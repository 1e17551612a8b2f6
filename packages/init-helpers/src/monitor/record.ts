import type { GameServer } from "#sdk";
import { abandonOnAbort, sleep } from "../support/deadline.ts";
import { messageOf } from "../support/errors.ts";
import { isMapping } from "../support/is-mapping.ts";
import type { Logger } from "../support/log.ts";
import { SDK_KEY_PREFIX } from "../support/suggest.ts";
import { type MonitorContext, SETTLE_MS } from "./context.ts";
import { asNamedPort, type NamedPort } from "./port.ts";

const KEY = "init-monitor";
const FORMAT_VERSION = 1;

/** What a monitor leaves for the one that replaces it. */
export interface MonitorRecord {
  /** When the first monitor started: the start of the grace period. */
  startedAt?: string | undefined;
  port?: NamedPort | undefined;
  /** The last allocation whose `onAllocation` has ended. */
  allocation?: string | undefined;
}

/** Anything in the Pod can write the annotation, so each field is checked. */
export function readRecord({ annotations }: GameServer, log?: Logger): MonitorRecord | undefined {
  const text = annotations[SDK_KEY_PREFIX + KEY];
  if (text === undefined) return undefined;
  let fields: unknown;
  try {
    fields = JSON.parse(text);
  } catch {
    // Reported below.
  }
  if (!isMapping(fields) || fields.version !== FORMAT_VERSION) {
    log?.warn(`the annotation ${SDK_KEY_PREFIX + KEY} is not in format ${FORMAT_VERSION}, and is replaced`);
    return {};
  }
  const { startedAt, port, allocation } = fields;
  return {
    startedAt: typeof startedAt === "string" && Date.parse(startedAt) > 0 ? startedAt : undefined,
    port: asNamedPort(port),
    allocation: typeof allocation === "string" ? allocation : undefined,
  };
}

/** Keeps the record in an annotation, which needs no writable volume and ends with the GameServer. */
export class RecordKeeper {
  /** In milliseconds since the Unix epoch. */
  readonly startedAt: number;
  /**
   * Resolves when whatever an earlier monitor asked of the sidecar shows. The first monitor stores the record
   * before any state call, so with no record there was no such call.
   */
  readonly settled: Promise<void>;
  readonly #context: MonitorContext;
  #record: MonitorRecord;
  #writing = new AbortController();

  constructor(context: MonitorContext, port: NamedPort | undefined) {
    const { view, log, signal } = context;
    const found = readRecord(view.current, log);
    // A start in the future would stretch the grace period.
    this.startedAt = Math.min(Date.parse(found?.startedAt ?? "") || Date.now(), Date.now());
    this.#context = context;
    this.#record = { ...found, startedAt: new Date(this.startedAt).toISOString(), port };
    const isFirst = found === undefined && !view.started;
    const pause = sleep(SETTLE_MS, signal).catch(() => {});
    const settling = isFirst ? Promise.race([this.#store(), pause]) : pause;
    this.settled = settling.then(() => {
      this.#record.allocation = readRecord(view.current)?.allocation;
      if (!isFirst && found?.startedAt !== this.#record.startedAt) void this.#store();
    });
  }

  /** Final once `settled` has resolved. */
  get handledAllocation(): string | undefined {
    return this.#record.allocation;
  }

  markHandled(allocation: string): void {
    this.#record = { ...this.#record, allocation };
    void this.#store();
  }

  /** Never rejects. The SDK sends it again if the sidecar loses it, until a newer record replaces it. */
  async #store(): Promise<void> {
    const { sdk, log, signal: stop } = this.#context;
    this.#writing.abort();
    this.#writing = new AbortController();
    const { signal } = this.#writing;
    const text = JSON.stringify({ version: FORMAT_VERSION, ...this.#record });
    try {
      await abandonOnAbort(sdk.setAnnotation(KEY, text, { confirm: true, timeoutMs: 300_000, signal }), stop);
    } catch (error) {
      if (signal.aborted || stop.aborted) return;
      log.warn(
        `a restart of the monitor would repeat its last allocation or grace period: ${messageOf(error)}`,
      );
    }
  }
}
