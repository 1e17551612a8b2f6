export type { SecretSource } from "./config/values.ts";
export type { InitState } from "./output/state-file.ts";
export { type InitResult, planInit, type RunInitOptions, runInit } from "./pipeline/run-init.ts";
export type {
  ParallelSteps,
  PrepareContext,
  Step,
  StepContext,
  StepResult,
  StepSettings,
} from "./pipeline/step.ts";
export type { CountersOptions } from "./steps/counters.ts";
export type { EnvOptions } from "./steps/env.ts";
export type { ExecOptions } from "./steps/exec.ts";
export {
  counters,
  env,
  exec,
  gslt,
  lists,
  metadata,
  mods,
  parallel,
  playerTokens,
  ports,
  proxy,
  render,
  validate,
} from "./steps/functions.ts";
export type { GsltOptions } from "./steps/gslt/index.ts";
export type { ListsOptions } from "./steps/lists.ts";
export type { MetadataOptions } from "./steps/metadata.ts";
export type { ModsOptions } from "./steps/mods/index.ts";
export type { PlayerTokensOptions } from "./steps/player-tokens.ts";
export type { PortsOptions } from "./steps/ports.ts";
export type { ProxyOptions } from "./steps/proxy/index.ts";
export type { RenderStepOptions } from "./steps/render.ts";
export type { ValidateOptions } from "./steps/validate/index.ts";
export type { Duration } from "./support/duration.ts";
export { InitError, type InitErrorCode, type InitErrorOptions } from "./support/errors.ts";
export type { LogEntry, Logger, LogSink } from "./support/log.ts";
export type { RenderOptions } from "./template/render.ts";
