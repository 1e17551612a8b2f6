import type { Origin } from "./origin.ts";
import { problemsError } from "./problems.ts";

/** A [Standard Schema](https://standardschema.dev), such as one from Valibot, Zod or ArkType. */
export interface OptionsSchema<Options = unknown> {
  readonly "~standard": {
    validate(value: unknown): SchemaResult<Options> | Promise<SchemaResult<Options>>;
  };
}

type SchemaResult<Options> = { value: Options; issues?: undefined } | { issues: readonly SchemaIssue[] };

interface SchemaIssue {
  message: string;
  path?: readonly (PropertyKey | { key: PropertyKey })[] | undefined;
}

/** Checks a user's options against their own schema, and reports every problem with its place. */
export async function validateOptions(
  schema: OptionsSchema,
  input: unknown,
  origin: Origin,
): Promise<unknown> {
  const result = await schema["~standard"].validate(input);
  if (!result.issues) return result.value;
  const describe = ({ message, path = [] }: SchemaIssue): string => {
    const keys = path.map((part) => (typeof part === "object" ? part.key : part));
    return `${origin.at(...keys.map((key) => (typeof key === "number" ? key : String(key))))}: ${message}`;
  };
  throw problemsError(result.issues.map(describe));
}
