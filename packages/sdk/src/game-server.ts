/** A 64-bit integer: a number, or a string of its exact digits when it is above 2^53. */
export type Int64 = number | string;

/** The known GameServer states. A state that a later Agones adds is passed through as its name. */
export type GameServerState =
  | "PortAllocation"
  | "Creating"
  | "Starting"
  | "Scheduled"
  | "RequestReady"
  | "Ready"
  | "Reserved"
  | "Allocated"
  | "Shutdown"
  | "Unhealthy"
  | "Error"
  | (string & {});

/** A GameServer as the sidecar reports it: plain objects and arrays, safe to `JSON.stringify`. */
export interface GameServer {
  name: string;
  namespace: string;
  uid: string;
  resourceVersion: string;
  generation: Int64;
  /** Seconds since the Unix epoch. */
  creationTimestamp: number;
  /** Seconds since the Unix epoch, or 0 when the GameServer is not being deleted. */
  deletionTimestamp: number;
  labels: Record<string, string>;
  annotations: Record<string, string>;
  state: GameServerState;
  /** The node's IP address or DNS name. Empty until the Pod is scheduled. */
  address: string;
  addresses: { type: string; address: string }[];
  /** The ports that players connect to. Empty until the Pod is scheduled. */
  ports: { name: string; port: number }[];
  counters: Record<string, { count: Int64; capacity: Int64 }>;
  lists: Record<string, { capacity: Int64; values: string[] }>;
  /** Present only with the `PlayerTracking` feature gate. */
  players?: { count: Int64; capacity: Int64; ids: string[] };
  health: { disabled: boolean; periodSeconds: number; failureThreshold: number; initialDelaySeconds: number };
}

/** The GameServer as it was when it was allocated. */
export interface Allocation extends GameServer {
  /** Identifies the allocation: its `agones.dev/last-allocated`, or when it was first seen if Agones set none. */
  allocatedAt: string;
  /** True only under the option `restamps`: this is the previous match again, with a new `allocatedAt`. */
  isRestamp: boolean;
}
