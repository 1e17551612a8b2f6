import { dirname } from "node:path";
import type { AgonesClient, GameServer } from "#sdk";
import type { Config } from "../config/load-config.ts";
import type { MonitorOptions } from "../config/monitor-options.ts";
import type { Session } from "../core/session.ts";
import { hasAddress, waitForAddress, waitForSidecar } from "../core/sidecar.ts";
import { inputsIn, Template } from "../options/values.ts";
import { assertWritableFolder } from "../output/files.ts";
import { definitionOf } from "../probes/index.ts";
import { formatDuration } from "../support/duration.ts";
import type { Logger } from "../support/log.ts";
import { retry } from "../support/retry.ts";
import { runAllocationHook } from "./allocation-hook.ts";
import { checkHost, checkMonitorSection, checkSecrets, monitorSection, PREFLIGHT_STEP } from "./checks.ts";
import { GameServerView } from "./game-server-view.ts";
import { asNamedPort, lookUpPort, type NamedPort } from "./port.ts";
import { Prober } from "./prober.ts";
import { RecordKeeper, readRecord } from "./record.ts";
import { RunOutput } from "./run-output.ts";
import { isOwnAddress, podIpsOf, refuseSidecarPort } from "./sidecar-ports.ts";
import { supervise } from "./supervise.ts";

const LOOK_UP_RETRIES = 8;

/** The `agones-init monitor` process, from start to exit. */
export class Monitor {
  readonly #config: Config;
  readonly #options: MonitorOptions;
  readonly #session: Session;
  readonly #output: RunOutput;
  #sdk: AgonesClient | undefined;
  #view: GameServerView | undefined;
  #prober: Prober | undefined;
  #allocations: { ended(): Promise<void> } | undefined;

  constructor(config: Config, session: Session) {
    this.#config = config;
    this.#options = monitorSection(config);
    this.#session = session;
    this.#output = new RunOutput(session);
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

    const { type, port: written, interval } = options.probe;
    const gameServer = this.#needsAddress(view.current)
      ? await pingUntilScheduled(sdk, log, signal)
      : view.current;
    const port = this.#knownPort(gameServer) ?? (await this.#lookUpPort(gameServer, signal));
    const prober = await this.#openProber(gameServer, port, signal);
    this.#prober = prober;
    log.info(
      `the GameServer is ${view.current.state}; probing port ${port} (${type}) every ${formatDuration(interval)}`,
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
    const port = gameServer && this.#knownPort(gameServer);
    const { releaseIfEnded } = await import("./release.ts");
    await releaseIfEnded(this.#config, this.#session, this.#view, async (signal) => {
      if (gameServer && port) this.#prober ??= await this.#openProber(gameServer, port, signal);
      return this.#prober?.read(signal);
    });
  }

  async close(): Promise<void> {
    await this.#allocations?.ended();
    await this.#sdk?.close();
  }

  /**
   * The probe's port and templates are read once, so they must not be read too early. Until the address is known
   * the GameServer has no ports, and on GKE Autopilot a Passthrough port's number is a placeholder.
   */
  #needsAddress(gameServer: GameServer): boolean {
    const readsAddress = (value: unknown): boolean =>
      value instanceof Template && !value.isLiteral && /address|ports/.test(value.source);
    const needed =
      this.#knownPort(gameServer) === undefined || inputsIn(this.#options.probe).some(readsAddress);
    return needed && !hasAddress(gameServer);
  }

  /** A named port's number comes from an earlier monitor or from `run`, so a restart needs no API server. */
  #knownPort(gameServer: GameServer): number | undefined {
    const { port } = this.#options.probe;
    if (typeof port === "number") return port;
    const stored = [
      readRecord(gameServer)?.port,
      asNamedPort(this.#output.steps(gameServer)[PREFLIGHT_STEP]?.port),
    ];
    return stored.find((known) => known?.name === port)?.number;
  }

  async #lookUpPort(gameServer: GameServer, signal: AbortSignal): Promise<number> {
    const context = this.#session.context(signal);
    const origin = this.#config.origin.at("monitor", "probe", "port");
    const attempt = (): Promise<NamedPort> => lookUpPort(this.#options.probe, gameServer, context, origin);
    return (await retry(attempt, { retries: LOOK_UP_RETRIES, signal, log: context.log })).number;
  }

  async #openProber(gameServer: GameServer, port: number, signal: AbortSignal): Promise<Prober> {
    const { probe: options, counter, whenEmpty } = this.#options;
    const context = this.#session.context(signal);
    const warned = new Set<string>();
    const probe = await definitionOf(options).open(options, {
      ...context,
      ...this.#output.scope(gameServer),
      origin: this.#config.origin.at("monitor", "probe"),
      warnUnknownCount(reason) {
        if (warned.has(reason) || (counter === undefined && !whenEmpty)) return;
        warned.add(reason);
        const effect = whenEmpty ? "whenEmpty will not end the server" : "the counter is not updated";
        context.log.warn(`while the player count is unknown, ${effect}: ${reason}`);
      },
    });
    // The host decides where a secret header is sent. The game may be able to write agones.env, so the host's
    // template does not see that file.
    const { render: renderHost } = this.#session.scope(gameServer, this.#output.steps(gameServer));
    const host = options.host && checkHost(await renderHost(options.host), options.host);
    refuseSidecarPort(this.#config, { port, host, gameServer }, context);
    const podIps = (): string[] =>
      this.#view ? podIpsOf(this.#view.current) : podIpsOf(gameServer).filter(isOwnAddress);
    const hosts = (): string[] => (host ? [host] : [...new Set(["127.0.0.1", "::1", ...podIps()])]);
    return new Prober({ probe, port, timeoutMs: options.timeout, hosts });
  }
}

/** The game may already be starting, so health pings are sent meanwhile, as in the grace period. */
async function pingUntilScheduled(sdk: AgonesClient, log: Logger, signal: AbortSignal): Promise<GameServer> {
  // The watch logs an outage of the sidecar, so failed pings are not logged.
  const { stop } = sdk.startHealth({ onError() {} });
  return waitForAddress(sdk, log, signal).finally(stop);
}
