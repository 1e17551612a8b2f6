import type { Config } from "../config/load-config.ts";
import type { Step } from "../pipeline/step.ts";
import { configError } from "../support/errors.ts";

/** The step that `run` puts first when the config has a `monitor` section. */
export function monitorPreflight(_config: Config): Step {
  throw configError("the monitor is not written yet");
}
