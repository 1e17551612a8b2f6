import { defineCommand } from "../cli/command.ts";
import { print } from "../cli/main.ts";
import { type CheckResult, checkManifests } from "../manifest/check/index.ts";
import type { ManifestFile } from "../manifest/documents.ts";
import { MAX_MANIFEST_BYTES } from "../manifest/limits.ts";
import { abandonOnAbort } from "../support/deadline.ts";
import { configError } from "../support/errors.ts";
import { displayName, readTextArgument } from "../support/text-file.ts";

export const command = defineCommand({
  help: `Usage: agones-init check FILE... [--agones-version VERSION] [--feature-gates NAME=BOOL,…] [--ignore RULE] [--format json]

Works out the Pods that Agones would make from manifests, and reports what would hang or fail in them.
A FILE is YAML or JSON; - is standard input.

  --agones-version VERSION  the cluster's Agones, such as 1.54 (default: the newest)
  --feature-gates GATES     its feature gates, such as SidecarContainers=true (default: that version's)
  --ignore RULE             skip a rule; repeat the flag, or put commas between rules
  --format text|json        how findings are printed (default: text)

Exits 1 if it finds an error. Warnings alone exit 0.

Example:
  helm template ./chart | agones-init check - --agones-version 1.54 --feature-gates SidecarContainers=true`,
  flags: {
    "agones-version": { type: "string" },
    "feature-gates": { type: "string", multiple: true },
    ignore: { type: "string", multiple: true },
    format: { type: "string" },
  },
  takes: "files",
  async run({ flags, files: paths, session, signal }) {
    const { format = "text" } = flags;
    if (format !== "text" && format !== "json")
      throw configError(`"${format}" is not a valid --format; write text or json`);
    if (paths.length === 0) {
      throw configError('name a manifest, or - for standard input. See "agones-init check --help".');
    }
    const files: ManifestFile[] = [];
    for (const path of new Set(paths)) {
      const text = await abandonOnAbort(readTextArgument(path, MAX_MANIFEST_BYTES), signal);
      files.push({ name: displayName(path), text });
    }
    const result = checkManifests(files, {
      agonesVersion: flags["agones-version"],
      featureGates: flags["feature-gates"]?.join(","),
      ignore: flags.ignore?.flatMap((rules) => rules.split(",").map((rule) => rule.trim())),
    });
    if (result.objects === 0)
      session.log.warn("the input contains no Kubernetes object, so nothing was checked");
    print(format === "json" ? JSON.stringify(result, null, 2) : asText(result));
    return result.errors > 0 ? 1 : 0;
  },
});

function asText({ findings, errors, warnings, agonesVersion }: CheckResult): string {
  if (findings.length === 0) return "";
  const entries = findings.map(({ file, line, severity, rule, kind, name, cause, fix }) => [
    `${file}:${line}: ${severity}: ${name === undefined ? kind : `${kind} ${name}`} [${rule}]`,
    `  ${cause}`,
    `  Fix: ${fix}`,
    "",
  ]);
  const summary = `${count(errors, "error")} and ${count(warnings, "warning")} for Agones ${agonesVersion}`;
  // Names come from the manifests, so control characters are removed before they reach a terminal.
  return [...entries.flat(), summary].map((line) => line.replace(/\p{Cc}/gu, " ")).join("\n");
}

function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}
