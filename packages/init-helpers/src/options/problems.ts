import { configError } from "../support/errors.ts";

const MAX_PROBLEMS_SHOWN = 20;

/** One config error with a line for each problem. */
export function problemsError(problems: readonly string[]): Error {
  const more = problems.length > MAX_PROBLEMS_SHOWN ? ["… and more"] : [];
  return configError([...problems.slice(0, MAX_PROBLEMS_SHOWN), ...more].join("\n"));
}
