import { describeTarget, type Players, type Probe } from "../probes/probe.ts";
import { onAbort, startTimer } from "../support/deadline.ts";
import { formatDuration } from "../support/duration.ts";
import { codeOf, messageOf } from "../support/errors.ts";

export type ProbeResult = { passed: true; players: Players | undefined } | { passed: false; problem: string };

/** The errors that mean the game has not bound this address, or that the Pod lacks IPv4 or IPv6. */
const NOT_LISTENING_CODES = new Set<unknown>([
  "ECONNREFUSED",
  "EADDRNOTAVAIL",
  "EAFNOSUPPORT",
  "ENETUNREACH",
]);

interface ProberOptions {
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

  /** Probes once. It never rejects, and resolves at the latest when the timeout passes or the signal aborts. */
  read(signal?: AbortSignal): Promise<ProbeResult> {
    const { probe, port, timeoutMs } = this.#options;
    const hosts = this.#host === undefined ? this.#options.hosts() : [this.#host];
    const pending = new Set(hosts);
    const closers: (() => void)[] = [];
    let problem: string | undefined;
    return new Promise<ProbeResult>((resolve) => {
      let ended = false;
      const end = (result: ProbeResult, host?: string): void => {
        if (!ended) this.#host = host;
        ended = true;
        resolve(result);
      };
      const giveUp = (): void => {
        const named = (list: Iterable<string>): string =>
          [...list].map((host) => describeTarget({ host, port })).join(", ");
        problem ??=
          pending.size > 0
            ? `no answer from ${named(pending)} within ${formatDuration(timeoutMs)}`
            : `nothing listens on ${named(hosts)}`;
        end({ passed: false, problem });
      };
      closers.push(startTimer(timeoutMs, giveUp), onAbort(signal, giveUp));
      for (const host of hosts) {
        const pass = (players?: Players): void => {
          if (pending.has(host)) end({ passed: true, players }, host);
        };
        const fail = (error: unknown): void => {
          if (!pending.delete(host)) return;
          if (!NOT_LISTENING_CODES.has(codeOf(error)))
            problem ??= `${describeTarget({ host, port })}: ${messageOf(error)}`;
          if (pending.size === 0) giveUp();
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
