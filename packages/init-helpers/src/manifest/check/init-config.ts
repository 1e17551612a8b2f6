import { InitError } from "../../support/errors.ts";
import { isMapping } from "../../support/is-mapping.ts";
import { readYamlData } from "../../support/yaml-data.ts";

/** What the rules need from a config of `agones-init`. */
export interface InitConfig {
  output: string | undefined;
  steamKeys: { env?: string; file?: string }[];
  /** Whether it has a step or a probe, which another program's config would not. */
  isDistinctive: boolean;
}

/** Undefined for text that does not parse. Reporting errors in a config is the job of `run --dry-run`. */
export function readInitConfig(text: string): InitConfig | undefined {
  let data: unknown;
  try {
    ({ data } = readYamlData(text, "config"));
  } catch (error) {
    if (error instanceof InitError) return undefined;
    throw error;
  }
  const steps = listAt(data, "steps").flatMap((step) => [step, ...listAt(step, "parallel")]);
  return {
    output: textAt(data, "output"),
    steamKeys: steps
      .filter((step) => textAt(step, "uses") === "gslt")
      .map((step) => valueAt(step, "apiKey"))
      .map((key) => ({ env: textAt(key, "env"), file: textAt(key, "file") })),
    isDistinctive:
      steps.some((step) => textAt(step, "uses")) || isMapping(valueAt(valueAt(data, "monitor"), "probe")),
  };
}

function valueAt(data: unknown, key: string): unknown {
  return isMapping(data) ? data[key] : undefined;
}

function textAt(data: unknown, key: string): string | undefined {
  const value = valueAt(data, key);
  return typeof value === "string" ? value : undefined;
}

function listAt(data: unknown, key: string): unknown[] {
  const value = valueAt(data, key);
  return Array.isArray(value) ? value : [];
}
