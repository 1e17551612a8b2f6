import { dirname, resolve } from "node:path";
import type { MonitorOptions } from "../monitor/options.ts";
import type { ParallelSteps, Step, StepSettings } from "../pipeline/step.ts";
import { uniqueNames } from "../pipeline/step-names.ts";
import { asStep, type BoundStep, bindStep } from "../steps/built-in.ts";
import type { StepKind } from "../steps/registry.ts";
import { InitError } from "../support/errors.ts";
import { closest } from "../support/suggest.ts";
import { displayName, MIB, readTextArgument } from "../support/text-file.ts";
import { isMapping } from "./fields.ts";
import { Origin } from "./origin.ts";
import { parseOptions, problemsError } from "./parse-options.ts";
import { groupKeys, stepKeys, topLevelKeys } from "./schema.ts";
import { secretVariables } from "./values.ts";
import { readYamlData } from "./yaml-data.ts";

const MAX_CONFIG_BYTES = MIB;

export interface ConfiguredStep extends BoundStep {
  uses: StepKind;
  name: string;
  settings: StepSettings;
}

export interface Config {
  output: string | undefined;
  /** Each group's members run side by side. */
  groups: ConfiguredStep[][];
  monitor: MonitorOptions | undefined;
  origin: Origin;
  /** The variables that secret references name, anywhere in the file. */
  secretVariables: string[];
}

/** Reads and checks a config file. No secret is read, and no file that the config names. */
export async function loadConfig(path: string): Promise<Config> {
  const name = displayName(path);
  const { data, lineOf } = readYamlData(await readTextArgument(path, MAX_CONFIG_BYTES), name);
  const root = new Origin({ name, folder: resolve(dirname(path)), lineOf });
  const top = parseOptions(topLevelKeys, withoutExtensionKeys(data), root);

  const problems: string[] = [];
  const collect = async <T>(parse: () => T | Promise<T>): Promise<T[]> => {
    try {
      return [await parse()];
    } catch (error) {
      if (!(error instanceof InitError)) throw error;
      problems.push(...error.message.split("\n"));
      return [];
    }
  };
  const groups: ConfiguredStep[][] = [];
  for (const [index, entry] of top.steps.entries()) {
    const members = await collect(() => membersOf(entry, root.at("steps", index)));
    const group: ConfiguredStep[] = [];
    for (const { input, origin } of members.flat())
      group.push(...(await collect(() => parseStep(input, origin))));
    groups.push(group);
  }
  const [monitor] = await collect(() => parseMonitor(top.monitor, root.at("monitor")));
  if (problems.length > 0) throw problemsError(problems);

  const steps = groups.flat();
  const names = uniqueNames(steps, (step, problem) => step.origin.at("name").error(problem));
  for (const step of steps) step.name = names.get(step) ?? step.name;
  return {
    output: top.output,
    groups,
    monitor,
    origin: root,
    secretVariables: secretVariables([monitor, steps.map((step) => step.options)]),
  };
}

/** The config's steps, as `runInit` takes them. A monitor cannot fail the Pod, so its check comes first here. */
export async function stepsOf(config: Config): Promise<(Step | ParallelSteps)[]> {
  const toStep = (step: ConfiguredStep): Step =>
    asStep(step.uses, { ...step.settings, name: step.name }, () => step);
  const steps = config.groups.map((group) => ({ parallel: group.map(toStep) }));
  return config.monitor
    ? [(await import("../monitor/preflight.ts")).monitorPreflight(config), ...steps]
    : steps;
}

/** Top-level keys that start with `x-` are free, as a home for anchors. */
function withoutExtensionKeys(data: unknown): unknown {
  return isMapping(data)
    ? Object.fromEntries(Object.entries(data).filter(([key]) => !key.startsWith("x-")))
    : data;
}

function membersOf(input: unknown, origin: Origin): { input: unknown; origin: Origin }[] {
  if (!isMapping(input) || !("parallel" in input)) return [{ input, origin }];
  const { parallel } = parseOptions(groupKeys, input, origin);
  return parallel.map((member, index) => ({ input: member, origin: origin.at("parallel", index) }));
}

async function parseStep(input: unknown, origin: Origin): Promise<ConfiguredStep> {
  if (!isMapping(input)) throw origin.error('expected a step, such as "- uses: ports"');
  if ("parallel" in input) throw origin.error("parallel groups do not nest; list all members in one group");
  if (!("uses" in input)) {
    for (const key of Object.keys(input)) {
      const meant = closest(key, ["uses", "parallel"]);
      if (meant) throw origin.at(key).error(`unknown key; did you mean "${meant}"?`);
    }
    throw origin.error('a step needs "uses", such as "uses: ports"');
  }
  const isShared = ([key]: [string, unknown]): boolean => Object.hasOwn(stepKeys.entries, key);
  const shared = Object.fromEntries(Object.entries(input).filter(isShared));
  const own = Object.fromEntries(Object.entries(input).filter((entry) => !isShared(entry)));
  const { uses, ...settings } = parseOptions(stepKeys, shared, origin);
  return { ...(await bindStep(uses, own, origin)), uses, name: settings.name ?? uses, settings };
}

async function parseMonitor(input: unknown, origin: Origin): Promise<MonitorOptions | undefined> {
  if (input === undefined || input === null) return undefined;
  return parseOptions((await import("../monitor/options.ts")).monitorOptions, input, origin);
}
