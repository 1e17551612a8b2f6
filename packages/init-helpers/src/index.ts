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
export type { EnvOptions } from "./steps/env.ts";
export { env, gslt, metadata, parallel, ports } from "./steps/functions.ts";
export type { GsltOptions } from "./steps/gslt/index.ts";
export type { MetadataOptions } from "./steps/metadata.ts";
export type { PortsOptions } from "./steps/ports.ts";
export type { Duration } from "./support/duration.ts";
export { InitError, type InitErrorCode, type InitErrorOptions } from "./support/errors.ts";
export type { LogEntry, Logger, LogSink } from "./support/log.ts";
export type { RenderOptions } from "./template/render.ts";
