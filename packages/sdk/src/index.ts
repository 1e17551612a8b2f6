export type {
  AgonesClient,
  AllocationsOptions,
  AlphaClient,
  Amount,
  BetaClient,
  CallOptions,
  HealthOptions,
  Heartbeat,
  ReadyOptions,
  WatchOptions,
  WriteOptions,
} from "./api.ts";
export { type ConnectOptions, connect } from "./connect.ts";
export {
  DEFAULT_SDK_PORTS,
  type Endpoint,
  findSidecar,
  type SidecarLocation,
  type SidecarOptions,
  type TransportName,
} from "./endpoints.ts";
export { AgonesError, type AgonesErrorCode } from "./errors.ts";
export type { Allocation, GameServer, GameServerState, Int64 } from "./game-server.ts";
export {
  type CounterNumbers,
  counterOf,
  hasState,
  type KnownGameServerState,
} from "./game-server-helpers.ts";
export {
  assertValidAnnotation,
  assertValidLabel,
  LAST_ALLOCATED_ANNOTATION,
  MAX_ANNOTATION_BYTES,
  SDK_KEY_PREFIX,
} from "./metadata-rules.ts";
