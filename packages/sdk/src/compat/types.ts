import type { GameServerState } from "../game-server.ts";

/** What the official client's calls resolve to when there is no result: `{}`. */
export type Empty = Record<string, unknown>;

/**
 * The official client's GameServer. Maps are lists of pairs, sorted by key. As in that client, a 64-bit
 * value is typed as a number, and is a string of digits above 2^53.
 */
export interface GameServer {
  objectMeta: {
    name: string;
    namespace: string;
    uid: string;
    resourceVersion: string;
    generation: number;
    creationTimestamp: number;
    deletionTimestamp: number;
    annotationsMap: [string, string][];
    labelsMap: [string, string][];
  };
  spec: {
    health: {
      disabled: boolean;
      periodSeconds: number;
      failureThreshold: number;
      initialDelaySeconds: number;
    };
  };
  status: {
    state: GameServerState;
    address: string;
    addressesList: { type: string; address: string }[];
    portsList: { name: string; port: number }[];
    players: { count: number; capacity: number; idsList: string[] } | undefined;
    countersMap: [string, { count: number; capacity: number }][];
    listsMap: [string, { capacity: number; valuesList: string[] }][];
  };
}

/** An error in the shape that grpc-js gives it. Its `cause` is the `AgonesError`. */
export interface ServiceError extends Error {
  /** The gRPC status number, as the sidecar sent it. */
  code: number;
  details: string;
  /** An empty grpc-js `Metadata`. */
  metadata: { get(key: string): unknown[]; getMap(): Record<string, unknown> };
}

export interface Beta {
  getCounterCount(key: string): Promise<number>;
  incrementCounter(key: string, amount: number): Promise<void>;
  decrementCounter(key: string, amount: number): Promise<void>;
  setCounterCount(key: string, amount: number): Promise<void>;
  getCounterCapacity(key: string): Promise<number>;
  setCounterCapacity(key: string, amount: number): Promise<void>;
  getListCapacity(key: string): Promise<number>;
  setListCapacity(key: string, amount: number): Promise<void>;
  listContains(key: string, value: string): Promise<boolean>;
  getListLength(key: string): Promise<number>;
  getListValues(key: string): Promise<string[]>;
  appendListValue(key: string, value: string): Promise<void>;
  deleteListValue(key: string, value: string): Promise<void>;
}

export interface Alpha {
  playerConnect(playerID: string): Promise<boolean>;
  playerDisconnect(playerID: string): Promise<boolean>;
  setPlayerCapacity(capacity: number): Promise<Empty>;
  getPlayerCapacity(): Promise<number>;
  getPlayerCount(): Promise<number>;
  isPlayerConnected(playerID: string): Promise<boolean>;
  getConnectedPlayers(): Promise<string[]>;
}
