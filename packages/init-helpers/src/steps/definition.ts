import type * as v from "valibot";
import type { Origin } from "../config/origin.ts";
import type { Template } from "../config/values.ts";
import type { Scope, Tools } from "../pipeline/session.ts";
import type { PrepareContext, StepContext, StepResult, StepSettings } from "../pipeline/step.ts";

/** What the pipeline gives every `prepare`; users' steps see the public part. */
export interface SetupContext extends Tools, Pick<PrepareContext, "plan"> {
  /** Checks a template that the options do not hold, such as a file's. */
  checkTemplate(template: Template): Promise<void>;
}

/** What the pipeline gives every `run`; users' steps see the public part. */
export type RunContext = Omit<StepContext, keyof Tools | keyof Scope> & Tools & Scope;

/** `steps` and `result` come from `agones.json`, which the game may have changed. */
export interface ReleaseContext extends Tools, Scope {
  /** Whether `gameServer` came from the sidecar. If not, it came from `agones.json` too. */
  confirmed: boolean;
  /** What this step returned in `run`, with secrets masked. Undefined if `run` left no record. */
  result: StepResult | undefined;
}

export interface GameServerIdentity {
  name: string;
  uid: string;
}

export interface ReapContext extends Tools {
  dryRun: boolean;
  otherClusters: boolean;
  namespace: string;
  /** Identifies this cluster: a hash of its CA certificate. */
  clusterId: string;
  /**
   * Every GameServer of the namespace, terminating ones too, read afresh; it throws rather than give part.
   * Call it after listing the service's own records, or a server that starts in between looks dead.
   */
  listGameServers(): Promise<GameServerIdentity[]>;
  /** Prints a line of the result. */
  report(line: string): void;
}

/** A built-in step. Its templates are checked and its secrets read before `prepare` is called. */
export interface StepDefinition<Schema extends v.GenericSchema = v.GenericSchema, Prepared = unknown> {
  /** The step's own keys, built from `config/fields.ts`. */
  options: Schema;
  /** Further checks, and the dry run's plan. `origin.at("key").error("…")` makes a config error. */
  prepare(
    options: v.InferOutput<Schema>,
    context: SetupContext,
    origin: Origin,
  ): Prepared | Promise<Prepared>;
  run(options: v.InferOutput<Schema>, context: RunContext, prepared: Prepared): unknown;
  /** Gives back what `run` took. Safe to call twice, and with no sidecar. */
  release?(options: v.InferOutput<Schema>, context: ReleaseContext): Promise<void>;
  /** Removes what dead GameServers left behind. */
  reap?(options: v.InferOutput<Schema>, context: ReapContext): Promise<void>;
}

export function defineStep<Schema extends v.GenericSchema, Prepared = void>(
  definition: StepDefinition<Schema, Prepared>,
): StepDefinition<Schema, Prepared> {
  return definition;
}

/** The argument of a built-in step's function: the same keys as in YAML. */
export type OptionsOf<Definition extends { options: v.GenericSchema }> = v.InferInput<Definition["options"]> &
  StepSettings;
