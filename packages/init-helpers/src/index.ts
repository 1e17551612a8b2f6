export type {
  PrepareContext,
  ReapContext,
  RehearsalContext,
  ReleaseContext,
  StepContext,
} from "./core/contexts.ts";
export {
  defineStep,
  type ParallelSteps,
  type ResultFields,
  type Step,
  type StepNeeds,
  type StepSettings,
} from "./core/step.ts";
export type { SecretSource } from "./options/values.ts";
export type { InitState, StepResult } from "./output/state-file.ts";
export {
  planInit,
  type ReapInitOptions,
  type ReleaseInitOptions,
  type RunInitOptions,
  reapInit,
  releaseInit,
  runInit,
} from "./pipeline/library.ts";
export type { InitResult } from "./pipeline/run.ts";
export type { CountersOptions } from "./steps/counters.ts";
export type { EnvOptions } from "./steps/env.ts";
export type { ExecOptions } from "./steps/exec.ts";
export {
  counters,
  env,
  exec,
  gslt,
  http,
  lists,
  metadata,
  mods,
  parallel,
  playerTokens,
  ports,
  proxy,
  rcon,
  render,
  validate,
} from "./steps/functions.ts";
export type { GsltOptions } from "./steps/gslt/index.ts";
export type { HttpOptions } from "./steps/http/index.ts";
export type { ListsOptions } from "./steps/lists.ts";
export type { MetadataOptions } from "./steps/metadata.ts";
export type { ModsOptions } from "./steps/mods/index.ts";
export type { PlayerTokensOptions } from "./steps/player-tokens.ts";
export type { PortsOptions } from "./steps/ports.ts";
export type { ProxyOptions } from "./steps/proxy/index.ts";
export type { RconOptions } from "./steps/rcon.ts";
export type { RenderStepOptions } from "./steps/render.ts";
export type { ValidateOptions } from "./steps/validate/index.ts";
export type { Duration } from "./support/duration.ts";
export { InitError, type InitErrorCode, type InitErrorOptions } from "./support/errors.ts";
export type { LogEntry, Logger, LogSink } from "./support/log.ts";
export type { RenderOptions } from "./template/render.ts";
