import type { MonitorOptions } from "../config/monitor-options.ts";
import { nowMs, sleep } from "../support/deadline.ts";
import { messageOf } from "../support/errors.ts";
import { Allocations, type AllocationWork } from "./allocations.ts";
import type { MonitorContext } from "./context.ts";
import { CounterMirror } from "./counter-mirror.ts";
import { EmptyServer } from "./empty-server.ts";
import type { Prober } from "./prober.ts";
import type { RecordKeeper } from "./record.ts";
import { StartUp } from "./start-up.ts";
import { StateCalls } from "./state-calls.ts";
import { Verdict } from "./verdict.ts";

export interface Supervision {
  options: MonitorOptions;
  prober: Prober;
  record: RecordKeeper;
  work: AllocationWork;
}

/**
 * Probes the game and speaks for it, until the signal aborts. No probe waits for the sidecar or a command.
 * A command may still be ending when this resolves, so that it takes no time from the release.
 */
export async function supervise(
  context: MonitorContext,
  supervision: Supervision,
): Promise<Pick<Allocations, "ended">> {
  const { view, log, signal } = context;
  const { options, prober, record, work } = supervision;
  const verdict = new Verdict(options.probe, view.started, log);
  const calls = new StateCalls(context, record.settled);
  const grace = { startedAt: record.startedAt, lengthMs: options.startupGrace };
  const startUp = new StartUp(context, verdict, calls, grace);
  const allocations = new Allocations(context, record, calls, work);
  const mirror = options.counter === undefined ? undefined : new CounterMirror(context, options.counter);
  const emptyServer = options.whenEmpty && new EmptyServer(context, calls, options.whenEmpty);
  const health = startPings(context, () => verdict.up || startUp.inGrace);
  // The first probe can end before any state call is allowed.
  void record.settled.then(() => signal.aborted || startUp.advance());
  try {
    while (!signal.aborted) {
      const startedAt = nowMs();
      const reading = await prober.read(signal);
      if (signal.aborted) break;
      if (verdict.add(reading)) health.pingNow();
      if (reading.passed && reading.players) mirror?.add(reading.players);
      startUp.advance();
      emptyServer?.add(reading, allocations.busy);
      await sleep(options.probe.interval - (nowMs() - startedAt), signal).catch(() => {});
    }
  } finally {
    health.stop();
  }
  return allocations;
}

function startPings(
  { sdk, view, log, signal }: MonitorContext,
  check: () => boolean,
): { pingNow(): void; stop(): void } {
  if (view.current.health.disabled) {
    log.warn("the GameServer's health checks are disabled, so Agones will not notice if the game hangs");
    return { pingNow() {}, stop() {} };
  }
  // The watch has reported a sidecar that is away.
  const onError = (error: unknown): void => {
    if (view.live && !signal.aborted) log.warn(messageOf(error));
  };
  const { stop } = sdk.startHealth({ check, onError });
  return { pingNow: () => void sdk.health({ signal }).catch(onError), stop };
}
