// The built-in steps as typed functions. Each takes the keys that it takes in YAML.
import type { ParallelSteps, Step } from "../pipeline/step.ts";
import { builtInStep } from "./built-in.ts";
import type { EnvOptions } from "./env.ts";
import type { GsltOptions } from "./gslt/index.ts";
import type { MetadataOptions } from "./metadata.ts";
import type { PortsOptions } from "./ports.ts";

/** Runs steps side by side. */
export const parallel = (...steps: Step[]): ParallelSteps => ({ parallel: steps });

/** Requires ports by name, and chooses which address to export. */
export const ports = (options?: PortsOptions): Step => builtInStep("ports", options);

/** Sets labels and annotations, and ends once the GameServer shows them. */
export const metadata = (options: MetadataOptions): Step => builtInStep("metadata", options);

/** Creates or adopts this GameServer's Steam account, and exports its login token. */
export const gslt = (options: GsltOptions): Step => builtInStep("gslt", options);

/** Exports templated, secret or random values. */
export const env = (options: EnvOptions): Step => builtInStep("env", options);
