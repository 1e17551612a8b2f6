import type { Config } from "../config/load-config.ts";
import type { ConfiguredStep } from "../core/configured-step.ts";
import type { PrepareContext, StepContext } from "../core/contexts.ts";
import type { Step } from "../core/step.ts";
import { formatDuration } from "../support/duration.ts";
import { suggest } from "../support/suggest.ts";
import { checkTemplates, monitorSection, PREFLIGHT_STEP } from "./checks.ts";
import { lookUpPort, type NamedPort } from "./port.ts";

/**
 * The step that `run` puts first when the config has a `monitor` section: a monitor that exits is only
 * restarted, whereas `run` fails the Pod. It reads none of the monitor's secrets.
 */
export function monitorPreflight(config: Config): ConfiguredStep {
  const { probe, counter, startupGrace } = monitorSection(config);
  const origin = config.origin.at("monitor");
  const step: Step = {
    name: PREFLIGHT_STEP,
    retries: 8,
    async prepare({ output, plan }: PrepareContext): Promise<void> {
      await checkTemplates(config, output);
      plan(
        `check the monitor: ${probe.type} probe of port ${probe.port}, grace ${formatDuration(startupGrace)}`,
      );
    },
    async run(context: StepContext): Promise<{ port?: NamedPort }> {
      const { gameServer } = context;
      const counters = Object.keys(gameServer.counters);
      if (counter !== undefined && !counters.includes(counter)) {
        const problem = `the GameServer has no counter "${counter}" (${suggest(counter, counters)})`;
        throw origin.at("counter").error(`${problem}; declare it under spec.counters`);
      }
      const { port: name, type } = probe;
      if (typeof name === "number") return {};
      return { port: await lookUpPort({ name, type }, gameServer, context, origin.at("probe", "port")) };
    },
  };
  return { name: step.name, uses: undefined, step, settings: {}, options: undefined, origin, inputs: [] };
}
