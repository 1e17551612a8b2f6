import { dirname } from "node:path";
import type { AgonesClient, GameServer } from "#sdk";
import type { Config } from "../config/load-config.ts";
import type { MonitorOptions } from "../config/monitor-options.ts";
import type { Session } from "../core/session.ts";
import { waitForAddress, waitForSidecar } from "../core/sidecar.ts";
import { assertWritableFolder } from "../output/files.ts";
import { asNamedPort } from "../services/game/port.ts";
import { formatDuration } from "../support/duration.ts";
import type { Logger } from "../support/log.ts";
import { runAllocationHook } from "./allocation-hook.ts";
import { checkMonitorSection, checkSecrets, monitorSection } from "./checks.ts";
import { GameServerView } from "./game-server-view.ts";
import { ProbeSetUp } from "./probe-set-up.ts";
import type { Prober } from "./prober.ts";
import { RecordKeeper } from "./record.ts";
import { RunOutput } from "./run-output.ts";
import { supervise } from "./supervise.ts";

/** The `agones-init monitor` process, from start to exit. */
export class Monitor {
  readonly #config: Config;
  readonly #options: MonitorOptions;
  readonly #session: Session;
  readonly #output: RunOutput;
  readonly #setUp: ProbeSetUp;
  #sdk: AgonesClient | undefined;
  #view: GameServerView | undefined;
  #prober: Prober | undefined;
  #allocations: { ended(): Promise<void> } | undefined;

  constructor(config: Config, session: Session) {
    this.#config = config;
    this.#options = monitorSection(config);
    this.#session = session;
    this.#output = new RunOutput(session);
    this.#setUp = new ProbeSetUp(config, session, this.#output, () => this.#view?.current);
  }

  /** Runs until the signal aborts. Before that, it rejects only if its set-up fails. */
  async run(signal: AbortSignal): Promise<void> {
    const [options, session, output] = [this.#options, this.#session, this.#output];
    const { log } = session;
    const files = await checkMonitorSection(this.#config, session.context(signal));
    for (const { path } of files) assertWritableFolder(dirname(path));
    checkSecrets(this.#config, session.context(signal));

    // Wait without a limit. If the monitor exited, the kubelet's restart back-off would delay the first ping
    // after the sidecar returns.
    const timeoutMs = Number.POSITIVE_INFINITY;
    const sdk = await waitForSidecar({ env: session.env, timeoutMs, signal }, log);
    this.#sdk = sdk;
    const view = new GameServerView(sdk, await sdk.getGameServer({ timeoutMs, signal }), log);
    this.#view = view;

    const { port: written, interval } = options.probe;
    const gameServer = this.#setUp.needsAddress(view.current)
      ? await pingUntilScheduled(sdk, log, signal)
      : view.current;
    const port = await this.#setUp.port(gameServer, signal);
    const prober = await this.#setUp.open(gameServer, port, signal);
    this.#prober = prober;
    log.info(
      `the GameServer is ${view.current.state}; probing ${this.#setUp.describe(port)} every ${formatDuration(interval)}`,
    );
    const context = { sdk, view, log, signal };
    const record = new RecordKeeper(context, asNamedPort({ name: written, number: port }));
    const cwd = this.#config.origin.resolve(".");
    const { onAllocation } = options;
    this.#allocations = await supervise(context, options, prober, record, {
      updateOutput: (gameServer) => output.update(gameServer),
      hook:
        onAllocation &&
        ((gameServer) =>
          runAllocationHook(onAllocation, { files, cwd, session, signal }, output.scope(gameServer))),
    });
  }

  /** Called on SIGTERM, which can arrive before the sidecar has ever answered. */
  async releaseIfEnded(): Promise<void> {
    if (!this.#options.release) return;
    const gameServer = this.#view?.current ?? this.#output.gameServer;
    const { releaseIfEnded } = await import("./release.ts");
    await releaseIfEnded(this.#config, this.#session, this.#view, async (signal) => {
      if (gameServer) this.#prober ??= await this.#setUp.openIfKnown(gameServer, signal);
      return this.#prober?.read(signal);
    });
  }

  async close(): Promise<void> {
    await this.#allocations?.ended();
    await this.#sdk?.close();
  }
}

/** The game may already be starting, so health pings are sent meanwhile, as in the grace period. */
async function pingUntilScheduled(sdk: AgonesClient, log: Logger, signal: AbortSignal): Promise<GameServer> {
  // The watch logs an outage of the sidecar, so failed pings are not logged.
  const { stop } = sdk.startHealth({ onError() {} });
  return waitForAddress(sdk, log, signal).finally(stop);
}
