export {
  type CheckOptions,
  type CheckResult,
  checkManifests,
  type Finding,
  type RuleId,
  type Severity,
} from "./manifest/check/index.ts";
export type { ManifestFile } from "./manifest/documents.ts";
export * from "./manifest/patch/index.ts";
