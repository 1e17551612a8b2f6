export type {
  AgonesClient,
  AlphaClient,
  Amount,
  BetaClient,
  CallOptions,
  HealthOptions,
  Heartbeat,
  WatchOptions,
  WriteOptions,
} from "./api.ts";
export { type ConnectOptions, connect } from "./connect.ts";
export {
  type Endpoint,
  findSidecar,
  type SidecarLocation,
  type SidecarOptions,
  type TransportName,
} from "./endpoints.ts";
export { AgonesError, type AgonesErrorCode } from "./errors.ts";
export type { GameServer, GameServerState, Int64 } from "./game-server.ts";
export { assertValidAnnotation, assertValidLabel } from "./metadata-rules.ts";
