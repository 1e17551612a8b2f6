import { Origin } from "./origin.ts";

/** Where a secret is kept: a variable of this container, or a file. */
export type SecretSource = { env: string } | { file: string };

/** A parsed option that remembers where it was written. `parseOptions` sets `origin`. */
export class Located {
  origin: Origin = Origin.inCode("options");
}

/** Liquid text from the config. */
export class Template extends Located {
  readonly source: string;
  /** Names that the step adds to the template's scope. */
  readonly extraNames: readonly string[];
  /** Set when `source` is a file's content, so that errors give that file's line. */
  readonly file: string | undefined;

  constructor(source: string, options: { extraNames?: readonly string[]; file?: string } = {}) {
    super();
    this.source = source;
    this.extraNames = options.extraNames ?? [];
    this.file = options.file;
  }

  /** Whether it is plain text, which needs no template engine. */
  get isLiteral(): boolean {
    return !/\{[{%]/.test(this.source);
  }
}

/** A reference to a secret. It holds no value: a context's `secret()` reads that. */
export class Secret extends Located {
  readonly source: SecretSource;

  constructor(source: SecretSource) {
    super();
    this.source = source;
  }
}

/** A file or folder to read. */
export class InputPath extends Located {
  readonly written: string;

  constructor(written: string) {
    super();
    this.written = written;
  }

  get absolute(): string {
    return this.origin.resolve(this.written);
  }
}

/** Every located value inside parsed options, with its path. */
export function* locatedValues(
  value: unknown,
  path: (string | number)[] = [],
): Generator<[Located, (string | number)[]]> {
  if (value instanceof Located) yield [value, path];
  else if (typeof value === "object" && value !== null) {
    const entries = value instanceof Map || Array.isArray(value) ? value.entries() : Object.entries(value);
    for (const [key, item] of entries) yield* locatedValues(item, [...path, key]);
  }
}

/** The variables that the secret references inside parsed options name. */
export function secretVariables(options: unknown): string[] {
  return [...locatedValues(options)].flatMap(([value]) =>
    value instanceof Secret && "env" in value.source ? [value.source.env] : [],
  );
}
