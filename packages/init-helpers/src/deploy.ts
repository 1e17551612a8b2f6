export {
  type InjectNote,
  type InjectOptions,
  type InjectResult,
  injectManifests,
} from "./deploy/inject/index.ts";
