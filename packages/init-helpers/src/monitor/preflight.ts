import type { Config } from "../config/load-config.ts";
import type { Step } from "../pipeline/step.ts";
import type { RunContext, SetupContext } from "../steps/definition.ts";
import { formatDuration } from "../support/duration.ts";
import { suggest } from "../support/suggest.ts";
import { checkTemplates, monitorSection, PREFLIGHT_STEP } from "./checks.ts";
import { lookUpPort, type NamedPort } from "./port.ts";

/**
 * The step that `run` puts first when the config has a `monitor` section: a monitor that exits is only
 * restarted, whereas `run` fails the Pod. It reads none of the monitor's secrets.
 */
export function monitorPreflight(config: Config): Step {
  const { probe, counter, startupGrace } = monitorSection(config);
  const origin = config.origin.at("monitor");
  return {
    name: PREFLIGHT_STEP,
    retries: 8,
    async prepare({ output, plan }: SetupContext): Promise<void> {
      await checkTemplates(config, output);
      plan(
        `check the monitor: ${probe.type} probe of port ${probe.port}, grace ${formatDuration(startupGrace)}`,
      );
    },
    async run(context: RunContext): Promise<{ port?: NamedPort }> {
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
}
