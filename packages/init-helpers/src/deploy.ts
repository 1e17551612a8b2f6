export {
  checkDeployment,
  type DeploymentCheckOptions,
  type DeploymentCheckResult,
  type DeploymentFinding,
  type DeploymentRuleId,
} from "./deploy/check.ts";
export {
  type InjectNote,
  type InjectOptions,
  type InjectResult,
  injectManifests,
} from "./deploy/inject/index.ts";
