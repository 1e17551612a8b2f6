import type { SetupContext } from "../steps/definition.ts";
import { formatDuration, parseTimeout } from "../support/duration.ts";
import { configError, InitError, messageOf } from "../support/errors.ts";
import { checkTemplate } from "../template/render.ts";
import type { Session } from "./session.ts";
import type { ParallelSteps, Step } from "./step.ts";
import { uniqueNames } from "./step-names.ts";

const DEFAULT_STEP_TIMEOUT_MS = 60_000;
const DEFAULT_RETRIES = 3;

/** A checked step, with its settings resolved. */
export interface PlannedStep {
  name: string;
  timeoutMs: number;
  retries: number;
  optional: boolean;
  notes: string[];
  step: Step;
  prepared: unknown;
}

/** Groups in order; each group's members run side by side. */
export type Plan = PlannedStep[][];

/** Checks every step and its inputs. Nothing is changed, and the sidecar is not called. */
export async function makePlan(
  entries: readonly (Step | ParallelSteps)[],
  session: Session,
  signal: AbortSignal,
): Promise<Plan> {
  const groups = entries
    .map((entry) => (typeof entry === "object" && entry && "parallel" in entry ? entry.parallel : [entry]))
    .map((group) => group.map(identify))
    .filter((group) => group.length > 0);
  const names = uniqueNames(groups.flat(), (_, problem) => configError(problem));
  const plan: Plan = [];
  for (const group of groups) {
    const earlierSteps = plan.flat().map(({ name }) => name);
    const planned: PlannedStep[] = [];
    for (const member of group) {
      const name = names.get(member) ?? member.name;
      const notes: string[] = [];
      const context: SetupContext = {
        ...session.tools(name, signal),
        plan: (line) => notes.push(line),
        checkTemplate: (template) => checkTemplate(template, earlierSteps),
      };
      const { step } = member;
      planned.push({ ...settingsOf(step, name), notes, step, prepared: await prepare(step, name, context) });
    }
    plan.push(planned);
  }
  return plan;
}

function identify(step: Step): { step: Step; name: string; uses?: string } {
  if (typeof step === "function")
    throw configError("a step function was not called; write ports(), not ports");
  if (typeof step?.run !== "function" || typeof step.name !== "string" || step.name === "") {
    throw configError("each step needs a name and a run function, and parallel groups do not nest");
  }
  return { step, name: step.name, uses: (step as { uses?: string }).uses };
}

function settingsOf(
  step: Step,
  name: string,
): Pick<PlannedStep, "name" | "timeoutMs" | "retries" | "optional"> {
  const { timeout = DEFAULT_STEP_TIMEOUT_MS, retries = DEFAULT_RETRIES, optional = false } = step;
  if (!Number.isInteger(retries) || retries < 0) {
    throw configError(`step "${name}": retries must be a whole number of 0 or more, not ${retries}`);
  }
  return { name, timeoutMs: parseTimeout(timeout, `step "${name}": timeout`), retries, optional };
}

async function prepare(step: Step, name: string, context: SetupContext): Promise<unknown> {
  try {
    return await step.prepare?.(context);
  } catch (error) {
    if (error instanceof InitError && error.code === "CONFIG") throw error;
    throw configError(`step "${name}": ${messageOf(error)}`, error);
  }
}

/** The plan as a dry run prints it. */
export function describePlan(plan: Plan): string[] {
  const describe = ({ name, timeoutMs, retries, optional, notes }: PlannedStep): string[] => [
    `${name} (timeout ${formatDuration(timeoutMs)}, retries ${retries}${optional ? ", optional" : ""})`,
    ...notes.map((note) => `  - ${note}`),
  ];
  return plan.map((group) => {
    const lines = group.flatMap(describe);
    return (group.length > 1 ? ["side by side:", ...lines.map((line) => `  ${line}`)] : lines).join("\n");
  });
}
