import { inspect } from "node:util";
import { Redactor } from "../support/redactor.ts";
import type { RehearsalContext } from "./contexts.ts";

/** What a rehearsal has made up so far, and for which steps. */
export class Rehearsal {
  /** The steps that gave a stand-in result. */
  readonly stoodIn = new Set<string>();
  /** A redactor also recognises a value that has been encoded for a URL or a header. */
  readonly #placeholders = new Redactor();
  readonly #secrets = new Map<string, string>();
  readonly #unknownData = new Set<unknown>();

  /** The placeholder for a missing secret. Every step that names the same secret gets the same one. */
  secret(source: object): string {
    const key = JSON.stringify(source);
    if (!this.#secrets.has(key)) this.#secrets.set(key, this.#placeholder(32, "0123456789ABCDEF"));
    return this.#secrets.get(key) as string;
  }

  contextFor(step: string | undefined): RehearsalContext {
    return {
      standIn: () => void (step && this.stoodIn.add(step)),
      placeholder: () => this.#placeholder(32, "0123456789ABCDEF"),
      unknownData: () => this.#newUnknownData(),
      holdsPlaceholder: (text) => this.#placeholders.holdsSecret(text),
    };
  }

  /** Gives a value to each name that a template is about to read from unknown data. Other names stay missing. */
  fill(scope: object, names: readonly (readonly unknown[])[]): void {
    // Longest first, so that `a.b` is already a mapping if the template also reads `a.b.c`.
    for (const path of names.toSorted((a, b) => b.length - a.length)) {
      let value: unknown = scope;
      for (const [index, key] of path.map(String).entries()) {
        if (typeof value !== "object" || value === null) break;
        const parent = value as Record<string, unknown>;
        const isLast = index === path.length - 1;
        if (this.#unknownData.has(parent) && (isLast ? !(key in parent) : typeof parent[key] !== "object")) {
          // Digits are valid in the most places: as a number, in a label, and in a file name.
          parent[key] = isLast ? this.#placeholder(9, "123456789") : this.#newUnknownData();
        }
        value = parent[key];
      }
    }
  }

  /** Text that a template made from a placeholder, such as its hash, is one too. */
  noteDerived(text: string, inputs: unknown): void {
    if (
      this.#placeholders.holdsSecret(
        inspect(inputs, {
          depth: null,
          maxArrayLength: null,
          maxStringLength: null,
          breakLength: Number.POSITIVE_INFINITY,
        }),
      )
    )
      this.#placeholders.add(text);
  }

  #newUnknownData(): Record<string, unknown> {
    const data = Object.create(null);
    this.#unknownData.add(data);
    return data;
  }

  #placeholder(length: number, digits: string): string {
    const bytes = crypto.getRandomValues(new Uint8Array(length));
    const text = Array.from(bytes, (byte) => digits[byte % digits.length]).join("");
    this.#placeholders.add(text);
    return text;
  }
}
