import { describeTarget, type Players, type Probe } from "../probes/probe.ts";
import { onAbort, startTimer } from "../support/deadline.ts";
import { formatDuration } from "../support/duration.ts";
import { messageOf } from "../support/errors.ts";

export type Reading = { passed: true; players: Players | undefined } | { passed: false; problem: string };

/** What an address gives when the game has not bound it, or when the Pod lacks its family. */
const NOBODY_THERE = /ECONNREFUSED|connection was refused|EADDRNOTAVAIL|EAFNOSUPPORT|ENETUNREACH/;

export interface ProberOptions {
  probe: Probe;
  port: number;
  timeoutMs: number;
  /** The addresses that the game may have bound. */
  hosts(): string[];
}

/** Probes the game at whichever of its addresses answers. */
export class Prober {
  readonly #options: ProberOptions;
  /** The host that passed last time. After a failure, all are tried again. */
  #host: string | undefined;

  constructor(options: ProberOptions) {
    this.#options = options;
  }

  /** Never rejects, and ends within the timeout or at the abort. */
  read(signal?: AbortSignal): Promise<Reading> {
    const { probe, port, timeoutMs } = this.#options;
    const hosts = this.#host === undefined ? this.#options.hosts() : [this.#host];
    const silent = new Set(hosts);
    const closers: (() => void)[] = [];
    let problem: string | undefined;
    return new Promise<Reading>((resolve) => {
      let ended = false;
      const end = (reading: Reading, host?: string): void => {
        if (!ended) this.#host = host;
        ended = true;
        resolve(reading);
      };
      const giveUp = (): void => {
        const named = (list: Iterable<string>): string =>
          [...list].map((host) => describeTarget({ host, port })).join(", ");
        problem ??=
          silent.size > 0
            ? `no answer from ${named(silent)} within ${formatDuration(timeoutMs)}`
            : `nothing listens on ${named(hosts)}`;
        end({ passed: false, problem });
      };
      closers.push(startTimer(timeoutMs, giveUp), onAbort(signal, giveUp));
      for (const host of hosts) {
        const pass = (players?: Players): void => {
          if (silent.has(host)) end({ passed: true, players }, host);
        };
        const fail = (error: unknown): void => {
          if (!silent.delete(host)) return;
          if (!NOBODY_THERE.test(messageOf(error)))
            problem ??= `${describeTarget({ host, port })}: ${messageOf(error)}`;
          if (silent.size === 0) giveUp();
        };
        try {
          closers.push(probe({ host, port }, { pass, fail }));
        } catch (error) {
          fail(error);
        }
      }
    }).finally(() => {
      for (const close of closers) close();
    });
  }
}
