export { startLocalSidecar } from "./testing/local-sidecar.ts";
export type {
  AllocationActions,
  CallName,
  CounterAction,
  FaultOptions,
  ListAction,
  LocalSidecar,
  LocalSidecarOptions,
  RecordedCall,
} from "./testing/types.ts";
