import { configError } from "../../support/errors.ts";
import { suggest } from "../../support/suggest.ts";
import { type ManifestFile, type ManifestObject, readManifest } from "../documents.ts";
import { misspeltAgonesKind } from "../kinds.ts";
import { agonesRelease } from "./agones-release.ts";
import { type InitConfig, readInitConfig } from "./init-config.ts";
import { type Pod, readPod } from "./pod.ts";
import { type RuleId, rules, type Severity } from "./rules/registry.ts";
import { clientsOf } from "./sdk-use.ts";
import { indexSources } from "./sources.ts";

export type { RuleId, Severity };

export interface CheckOptions {
  /** Such as `1.54` or `v1.54.0`. Default: the newest that this package knows. */
  agonesVersion?: string;
  /** An object, or `NAME=BOOL` pairs separated by `,` or `&`. Default: the gates of that version. */
  featureGates?: string | Readonly<Record<string, boolean>>;
  /** The ids of rules to skip. */
  ignore?: readonly string[];
}

export interface Finding {
  rule: RuleId;
  severity: Severity;
  file: string;
  line: number;
  /** The object's kind and name. */
  kind: string;
  name?: string;
  container?: string;
  cause: string;
  fix: string;
}

export interface CheckResult {
  formatVersion: 1;
  /** Major and minor. */
  agonesVersion: string;
  /** How many objects were read, and how many of them make a Pod. */
  objects: number;
  checked: number;
  errors: number;
  warnings: number;
  /** In the order of the files, then by line. */
  findings: Finding[];
}

/**
 * Works out the Pods that manifests would make, and finds what would hang or fail in them. It does no I/O.
 * @throws InitError `CONFIG` for an invalid option, or for text that is not valid YAML or JSON.
 */
export function checkManifests(
  input: string | readonly ManifestFile[],
  options: CheckOptions = {},
): CheckResult {
  const release = agonesRelease(options.agonesVersion, options.featureGates);
  const active = rulesWithout(options.ignore ?? []);
  const files = (typeof input === "string" ? [{ name: "manifest", text: input }] : input).map((file) => ({
    name: file.name,
    objects: readManifest(file).documents.flatMap(({ objects }) => objects),
  }));
  const objects = files.flatMap((file) => file.objects);
  const sourcesIn = indexSources(objects);
  const configs = new Map<string, InitConfig | undefined>();
  const parseConfig = (text: string): InitConfig | undefined => {
    if (!configs.has(text)) configs.set(text, readInitConfig(text));
    return configs.get(text);
  };

  let checked = 0;
  const findings = files.flatMap((file) =>
    file.objects.flatMap((object) => {
      refuseMisspelt(object, file.name);
      if (!object.layout || isDevelopmentServer(object)) return [];
      checked++;
      const pod = readPod(object, object.layout, release, {
        findSource: sourcesIn(object.namespace),
        parseConfig,
      });
      return findingsIn(pod, active, { file: file.name, kind: object.kind, name: object.name });
    }),
  );
  const errors = findings.filter(({ severity }) => severity === "error").length;
  const counts = { objects: objects.length, checked, errors, warnings: findings.length - errors };
  return { formatVersion: 1, agonesVersion: release.version, ...counts, findings };
}

function rulesWithout(ignore: readonly string[]): RuleId[] {
  const ids = Object.keys(rules);
  const unknown = ignore.find((id) => !ids.includes(id));
  if (unknown !== undefined) throw configError(`unknown rule "${unknown}"; ${suggest(unknown, ids)}`);
  return ids.filter((id) => !ignore.includes(id)) as RuleId[];
}

/** Unknown kinds are skipped, so an object with a misspelt Agones kind would pass without being checked. */
function refuseMisspelt({ kind, apiVersion, root }: ManifestObject, file: string): void {
  const meant = misspeltAgonesKind(kind, apiVersion);
  if (meant)
    throw configError(`${file}:${root.line}: write "apiVersion: agones.dev/v1" and "kind: ${meant}" exactly`);
}

/** Agones makes no Pod for a GameServer that stands for a process on a developer's machine. */
function isDevelopmentServer({ kind, root }: ManifestObject): boolean {
  return kind === "GameServer" && root.at("metadata", "annotations", "agones.dev/dev-address").present;
}

function findingsIn(
  pod: Pod,
  active: RuleId[],
  { file, ...object }: Pick<Finding, "file" | "kind" | "name">,
): Finding[] {
  const clients = clientsOf(pod);
  const findings = active.flatMap((rule) =>
    [...rules[rule].find(pod, clients)].map(({ container, line, cause, fix }) => ({
      rule,
      severity: rules[rule].severity,
      file,
      line,
      ...object,
      container: container?.name,
      cause: container ? `Container ${JSON.stringify(container.name)} ${cause}.` : `${cause}.`,
      fix,
    })),
  );
  return findings.sort((a, b) => a.line - b.line);
}
