export { startLocalSidecar } from "./testing/local-sidecar.ts";
export type {
  CallName,
  FaultOptions,
  LocalSidecar,
  LocalSidecarOptions,
  RecordedCall,
} from "./testing/types.ts";
