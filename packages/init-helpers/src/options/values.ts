import { isMapping } from "../support/is-mapping.ts";
import { Origin } from "./origin.ts";

/** Where a secret is kept: a variable of this container, or a file. */
export type SecretSource = { env: string } | { file: string };

/** Whether the text has Liquid's `{{` or `{%` in it. */
export function hasLiquid(text: string): boolean {
  return /\{[{%]/.test(text);
}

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

  /** Users' steps pass their templates as text. */
  static from(template: string | Template, origin?: Origin): Template {
    return typeof template === "string"
      ? Object.assign(new Template(template), origin && { origin })
      : template;
  }

  /** Whether it is plain text, which needs no template engine. */
  get isLiteral(): boolean {
    return !hasLiquid(this.source);
  }
}

/** Says where a secret is kept. It never holds the value; `context.secret()` reads that. */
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

/** The templates, secret references and paths inside parsed options. */
export function inputsIn(options: unknown): Located[] {
  return [...locatedValues(options)].map(([value]) => value);
}

/** The values inside plain data that are written as secret references: `{ env: NAME }` or `{ file: PATH }`. */
export function secretReferences(data: unknown, origin: Origin): Secret[] {
  // A program's options can hold clients and other objects that are not data.
  if (!Array.isArray(data) && !(isMapping(data) && data.constructor?.name === "Object")) return [];
  return Object.entries(data).flatMap(([key, value]) => {
    const place = origin.at(Array.isArray(data) ? Number(key) : key);
    const isReference =
      isMapping(value) && Object.keys(value).length === 1 && typeof (value.env ?? value.file) === "string";
    if (!isReference) return secretReferences(value, place);
    return Object.assign(new Secret(value as SecretSource), { origin: place });
  });
}
