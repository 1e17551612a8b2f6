import { join } from "node:path";
import type { AgonesClient, ConnectOptions } from "#sdk";
import { ENV_FILE, formatEnvFile } from "../output/env-file.ts";
import { assertWritableFolder, writeFilesAtomically } from "../output/files.ts";
import { portsByName } from "../output/game-server-env.ts";
import { type InitState, STATE_FILE, stateFile } from "../output/state-file.ts";
import { abandonOnAbort, nowMs, withDeadline } from "../support/deadline.ts";
import { formatDuration, parseTimeout } from "../support/duration.ts";
import { InitError, messageOf } from "../support/errors.ts";
import type { Logger, LogSink } from "../support/log.ts";
import { Pipeline, type StepTiming } from "./pipeline.ts";
import { describePlan, makePlan, type Plan } from "./plan.ts";
import { Session } from "./session.ts";
import { ADDRESS, describeSidecar, waitForAddress, waitForSidecar } from "./sidecar.ts";
import type { ParallelSteps, Step } from "./step.ts";

export interface RunInitOptions {
  /** Default: none, which writes just the ports and the GameServer. */
  steps?: readonly (Step | ParallelSteps)[];
  /** The folder that the game container mounts. Default: `/agones-init`. */
  output?: string;
  /** Bounds the whole run, except for undoing. Default: 10 minutes. */
  timeoutMs?: number;
  /** Bounds the wait for the sidecar. Default: 60 seconds. */
  sdkTimeoutMs?: number;
  /** Aborts running steps, and undoes finished ones. */
  signal?: AbortSignal;
  /** Where the sidecar is, if not where the environment says. */
  connect?: Omit<ConnectOptions, "timeoutMs" | "signal" | "env">;
  /** Default: `process.env`. */
  env?: Readonly<Record<string, string | undefined>>;
  /** Default: standard error, readable on a terminal and JSON lines elsewhere. */
  log?: LogSink;
}

/** As `agones.json` and `agones.env` hold it, except that secrets are not masked. */
export interface InitResult extends Omit<InitState, "version"> {
  env: Record<string, string>;
}

/** Waits for Agones, runs the steps, and writes the output files. Rejects with an `InitError`. */
export function runInit(options: RunInitOptions = {}): Promise<InitResult> {
  return runInSession(new Session(options), options);
}

/** Checks the steps as `runInit` would, and returns the plan as text. Nothing is changed or contacted. */
export function planInit(options: RunInitOptions = {}): Promise<string> {
  return planInSession(new Session(options), options);
}

export function planInSession(session: Session, options: RunInitOptions): Promise<string> {
  return withSafeErrors(session, options.signal, async () => {
    const run = new Run(session, options);
    const stages = [
      `wait for the Agones sidecar at ${describeSidecar(run.connectOptions)}`,
      "wait for the address and ports",
      ...describePlan(await run.plan()),
      `write ${ENV_FILE} and ${STATE_FILE} to ${session.output}`,
    ];
    const numbered = stages.map(
      (stage, index) => `${String(index + 1).padStart(2)}. ${stage.replaceAll("\n", "\n    ")}`,
    );
    return session.redactor.text(numbered.join("\n"));
  });
}

export function runInSession(session: Session, options: RunInitOptions): Promise<InitResult> {
  return withSafeErrors(session, options.signal, async () => {
    const run = new Run(session, options);
    const plan = await run.plan();
    assertWritableFolder(session.output);
    const sdk = await run.connect();
    try {
      return await run.execute(plan, sdk);
    } finally {
      await sdk.close();
    }
  });
}

async function withSafeErrors<T>(
  session: Session,
  signal: AbortSignal | undefined,
  work: () => Promise<T>,
): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const aborted = signal?.aborted && error === signal.reason;
    throw session.safeError(
      aborted ? new InitError(messageOf(error), { code: "ABORTED", cause: error }) : error,
    );
  }
}

/** The stages of one run, under its one deadline. */
class Run {
  readonly connectOptions: ConnectOptions;
  readonly #session: Session;
  readonly #options: RunInitOptions;
  readonly #timeoutMs: number;
  readonly #sdkTimeoutMs: number;
  readonly #startedAt = nowMs();

  constructor(session: Session, options: RunInitOptions) {
    this.#session = session;
    this.#options = options;
    this.#timeoutMs = parseTimeout(options.timeoutMs ?? 600_000, "timeoutMs");
    this.#sdkTimeoutMs = parseTimeout(options.sdkTimeoutMs ?? 60_000, "sdkTimeoutMs");
    this.connectOptions = { ...options.connect, env: session.env, signal: options.signal };
  }

  plan(): Promise<Plan> {
    return this.#stage(
      () => "checking the steps",
      (signal) => abandonOnAbort(makePlan(this.#options.steps ?? [], this.#session, signal), signal),
    );
  }

  /** The SDK keeps this deadline itself, since its timeout explains what went wrong. */
  connect(): Promise<AgonesClient> {
    const timeoutMs = Math.min(this.#sdkTimeoutMs, this.#leftMs());
    return waitForSidecar({ ...this.connectOptions, timeoutMs }, this.#session.log);
  }

  async execute(plan: Plan, sdk: AgonesClient): Promise<InitResult> {
    const { log, output, redactor } = this.#session;
    const first = await this.#stage(
      () => `waiting for ${ADDRESS}`,
      (signal) => waitForAddress(sdk, log, signal),
    );
    const pipeline = new Pipeline(this.#session, sdk, first);
    try {
      const activity = (): string => `running ${[...pipeline.running].join(" and ") || "the steps"}`;
      await this.#stage(activity, (signal) => pipeline.run(plan, signal));
      const { gameServer, results: steps, exported } = pipeline;
      writeFilesAtomically([
        stateFile(output, { gameServer, steps }, redactor),
        { path: join(output, ENV_FILE), content: formatEnvFile(exported) },
      ]);
      this.#summarise(log, `wrote ${ENV_FILE} and ${STATE_FILE} to ${output}`, pipeline.timings);
      return { gameServer, ports: portsByName(gameServer), steps, env: Object.fromEntries(exported) };
    } catch (error) {
      await pipeline.undo();
      this.#summarise(log, "gave up", pipeline.timings);
      throw error;
    }
  }

  #stage<T>(activity: () => string, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const onTimeout = (): Error =>
      new InitError(`the run timed out after ${formatDuration(this.#timeoutMs)} while ${activity()}`, {
        code: "TIMEOUT",
      });
    return withDeadline({ timeoutMs: this.#leftMs(), signal: this.#options.signal, onTimeout }, work);
  }

  #leftMs(): number {
    return Math.max(1, Math.round(this.#timeoutMs - (nowMs() - this.#startedAt)));
  }

  #summarise(log: Logger, ending: string, steps: StepTiming[]): void {
    const durationMs = Math.round(nowMs() - this.#startedAt);
    const width = Math.max(0, ...steps.map(({ name }) => name.length));
    const rows = steps.map(
      (step) => `${step.name.padEnd(width)}  ${step.outcome.padEnd(7)}  ${formatDuration(step.durationMs)}`,
    );
    log.info([`${ending} after ${formatDuration(durationMs)}`, ...rows].join("\n"), { durationMs, steps });
  }
}
