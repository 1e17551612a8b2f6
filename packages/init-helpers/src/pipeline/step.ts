import type { AgonesClient, GameServer } from "#sdk";
import type { SecretSource } from "../config/values.ts";
import type { Duration } from "../support/duration.ts";
import type { Logger } from "../support/log.ts";
import type { RenderOptions } from "../template/render.ts";

/** What a step returned, with `ok` added. A failed optional step has `ok: false` and `error`. */
export interface StepResult {
  ok: boolean;
  [key: string]: unknown;
}

export type StepResults = Record<string, StepResult>;

export interface StepSettings {
  /** Later steps see the result as `steps.<name>`. */
  name?: string;
  /** Covers all attempts. Default: 1m. */
  timeout?: Duration;
  /** Further attempts after an error that can pass. Default: 3. */
  retries?: number;
  /** Lets the run go on when this step fails. Default: false. */
  optional?: boolean;
}

export interface Step<Prepared = unknown> extends StepSettings {
  name: string;
  /** Runs before the wait for Agones, and in a dry run: check inputs here, and change nothing. */
  prepare?(context: PrepareContext): Prepared | Promise<Prepared>;
  /** An object that it returns becomes `steps.<name>`; any other value becomes `steps.<name>.value`. */
  run(context: StepContext, prepared: Prepared): unknown;
}

/** Steps that run side by side. None sees another's result. */
export interface ParallelSteps {
  parallel: readonly Step[];
}

export interface BaseContext {
  signal: AbortSignal;
  log: Logger;
  /** The output folder, as an absolute path. */
  output: string;
  /** This container's variables as they were given, secrets included. */
  containerEnv: Readonly<Record<string, string | undefined>>;
  /** Reads a secret, keeps it out of logs and `agones.json`, and hides its variable from `env`. */
  secret(source: SecretSource): string;
  /** Keeps a value out of logs, errors, `agones.json` and metadata. */
  markSecret(value: string): void;
}

export interface PrepareContext extends BaseContext {
  /** Adds a line about this step to a dry run's plan. */
  plan(line: string): void;
}

export interface StepContext extends BaseContext {
  sdk: AgonesClient;
  /** Read just before this step or its group began. */
  gameServer: GameServer;
  /** The ports that players dial, by name. */
  ports: Readonly<Record<string, number>>;
  steps: Readonly<StepResults>;
  /** The container's variables, less the secret ones, plus what earlier steps exported. */
  env: Readonly<Record<string, string>>;
  /** Counts from 1. */
  attempt: number;
  /** Renders Liquid text against `gameServer`, `ports`, `env` and `steps`. */
  render(template: string, options?: RenderOptions): Promise<string>;
  /** Adds a variable to `agones.env`, if this attempt succeeds. */
  exportEnv(name: string, value: string | number | boolean, options?: { secret?: boolean }): void;
  /** Registers clean-up for when this step or the run fails. It gets a fresh signal with a deadline. */
  onUndo(undo: (signal: AbortSignal) => unknown): void;
}
