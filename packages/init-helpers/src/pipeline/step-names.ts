export const STEP_NAME_PATTERN = /^[A-Za-z][\w-]*$/;
export const STEP_NAME_ADVICE = "a step's name starts with a letter, and holds letters, digits, - and _";

/** A built-in step that has its default name gets a number when that is taken: `env`, `env-2`. */
export function uniqueNames<Named extends { name: string; uses?: string }>(
  steps: readonly Named[],
  fail: (step: Named, problem: string) => Error,
): Map<Named, string> {
  const names = new Map<Named, string>();
  const taken = new Set<string>();
  for (const step of steps.filter(({ name, uses }) => name !== uses)) {
    if (taken.has(step.name)) throw fail(step, `two steps are named "${step.name}"; give one another name`);
    taken.add(step.name);
    names.set(step, step.name);
  }
  for (const step of steps.filter(({ name, uses }) => name === uses)) {
    let name = step.name;
    for (let number = 2; taken.has(name); number++) name = `${step.name}-${number}`;
    taken.add(name);
    names.set(step, name);
  }
  return names;
}
