import { configError } from "../support/errors.ts";

const MAX_PROBLEMS_SHOWN = 20;

/** One config error for all of `messages`, each of which has a line for each problem. */
export function problemsError(messages: readonly string[]): Error {
  const problems = messages.flatMap((message) => message.split("\n"));
  const more = problems.length > MAX_PROBLEMS_SHOWN ? ["… and more"] : [];
  return configError([...problems.slice(0, MAX_PROBLEMS_SHOWN), ...more].join("\n"));
}
