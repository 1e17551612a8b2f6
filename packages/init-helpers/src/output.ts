export { type InitEnv, type InitOutput, readInitOutput } from "./output/read-output.ts";
export type { StepResult } from "./output/state-file.ts";
