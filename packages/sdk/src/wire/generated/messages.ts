// Generated from proto/ by `npm run generate`. Do not edit.
import type { Int64 } from "../../game-server.ts";
import type { MessageType } from "../schema.ts";

export interface Empty {}
export const Empty: MessageType<Empty> = [];

export interface Duration {
  seconds: Int64;
}
export const Duration: MessageType<Duration> = [
  { number: 1, name: "seconds", shape: "single", type: "int64" },
];

export interface ObjectMeta {
  name: string;
  namespace: string;
  uid: string;
  resource_version: string;
  generation: Int64;
  creation_timestamp: Int64;
  deletion_timestamp: Int64;
  annotations: Record<string, string>;
  labels: Record<string, string>;
}
export const ObjectMeta: MessageType<ObjectMeta> = [
  { number: 1, name: "name", shape: "single", type: "string" },
  { number: 2, name: "namespace", shape: "single", type: "string" },
  { number: 3, name: "uid", shape: "single", type: "string" },
  { number: 4, name: "resource_version", shape: "single", type: "string" },
  { number: 5, name: "generation", shape: "single", type: "int64" },
  { number: 6, name: "creation_timestamp", shape: "single", type: "int64" },
  { number: 7, name: "deletion_timestamp", shape: "single", type: "int64" },
  { number: 8, name: "annotations", shape: "map", type: "string" },
  { number: 9, name: "labels", shape: "map", type: "string" },
];

export interface HealthSpec {
  disabled: boolean;
  period_seconds: number;
  failure_threshold: number;
  initial_delay_seconds: number;
}
export const HealthSpec: MessageType<HealthSpec> = [
  { number: 1, name: "disabled", shape: "single", type: "bool" },
  { number: 2, name: "period_seconds", shape: "single", type: "int32" },
  { number: 3, name: "failure_threshold", shape: "single", type: "int32" },
  { number: 4, name: "initial_delay_seconds", shape: "single", type: "int32" },
];

export interface Spec {
  health?: HealthSpec;
}
export const Spec: MessageType<Spec> = [
  { number: 1, name: "health", shape: "single", type: HealthSpec },
];

export interface Port {
  name: string;
  port: number;
}
export const Port: MessageType<Port> = [
  { number: 1, name: "name", shape: "single", type: "string" },
  { number: 2, name: "port", shape: "single", type: "int32" },
];

export interface PlayerStatus {
  count: Int64;
  capacity: Int64;
  ids: string[];
}
export const PlayerStatus: MessageType<PlayerStatus> = [
  { number: 1, name: "count", shape: "single", type: "int64" },
  { number: 2, name: "capacity", shape: "single", type: "int64" },
  { number: 3, name: "ids", shape: "list", type: "string" },
];

export interface CounterStatus {
  count: Int64;
  capacity: Int64;
}
export const CounterStatus: MessageType<CounterStatus> = [
  { number: 1, name: "count", shape: "single", type: "int64" },
  { number: 2, name: "capacity", shape: "single", type: "int64" },
];

export interface ListStatus {
  capacity: Int64;
  values: string[];
}
export const ListStatus: MessageType<ListStatus> = [
  { number: 1, name: "capacity", shape: "single", type: "int64" },
  { number: 2, name: "values", shape: "list", type: "string" },
];

export interface Address {
  type: string;
  address: string;
}
export const Address: MessageType<Address> = [
  { number: 1, name: "type", shape: "single", type: "string" },
  { number: 2, name: "address", shape: "single", type: "string" },
];

export interface Status {
  state: string;
  address: string;
  ports: Port[];
  players?: PlayerStatus;
  counters: Record<string, CounterStatus>;
  lists: Record<string, ListStatus>;
  addresses: Address[];
}
export const Status: MessageType<Status> = [
  { number: 1, name: "state", shape: "single", type: "string" },
  { number: 2, name: "address", shape: "single", type: "string" },
  { number: 3, name: "ports", shape: "list", type: Port },
  { number: 4, name: "players", shape: "single", type: PlayerStatus },
  { number: 5, name: "counters", shape: "map", type: CounterStatus },
  { number: 6, name: "lists", shape: "map", type: ListStatus },
  { number: 7, name: "addresses", shape: "list", type: Address },
];

export interface GameServer {
  object_meta?: ObjectMeta;
  spec?: Spec;
  status?: Status;
}
export const GameServer: MessageType<GameServer> = [
  { number: 1, name: "object_meta", shape: "single", type: ObjectMeta },
  { number: 2, name: "spec", shape: "single", type: Spec },
  { number: 3, name: "status", shape: "single", type: Status },
];

export interface KeyValue {
  key: string;
  value: string;
}
export const KeyValue: MessageType<KeyValue> = [
  { number: 1, name: "key", shape: "single", type: "string" },
  { number: 2, name: "value", shape: "single", type: "string" },
];

export interface PlayerID {
  playerID: string;
}
export const PlayerID: MessageType<PlayerID> = [
  { number: 1, name: "playerID", shape: "single", type: "string" },
];

export interface Bool {
  bool: boolean;
}
export const Bool: MessageType<Bool> = [
  { number: 1, name: "bool", shape: "single", type: "bool" },
];

export interface Count {
  count: Int64;
}
export const Count: MessageType<Count> = [
  { number: 1, name: "count", shape: "single", type: "int64" },
];

export interface PlayerIDs {
  list: string[];
}
export const PlayerIDs: MessageType<PlayerIDs> = [
  { number: 1, name: "list", shape: "list", type: "string" },
];

export interface Name {
  name: string;
}
export const Name: MessageType<Name> = [
  { number: 1, name: "name", shape: "single", type: "string" },
];

export interface Counter {
  name: string;
  count: Int64;
  capacity: Int64;
}
export const Counter: MessageType<Counter> = [
  { number: 1, name: "name", shape: "single", type: "string" },
  { number: 2, name: "count", shape: "single", type: "int64" },
  { number: 3, name: "capacity", shape: "single", type: "int64" },
];

export interface CounterUpdate {
  name: string;
  count?: Int64;
  capacity?: Int64;
  countDiff: Int64;
}
export const CounterUpdate: MessageType<CounterUpdate> = [
  { number: 1, name: "name", shape: "single", type: "string" },
  { number: 2, name: "count", shape: "single", type: "wrappedInt64" },
  { number: 3, name: "capacity", shape: "single", type: "wrappedInt64" },
  { number: 4, name: "countDiff", shape: "single", type: "int64" },
];

export interface UpdateCounterRequest {
  counterUpdateRequest?: CounterUpdate;
}
export const UpdateCounterRequest: MessageType<UpdateCounterRequest> = [
  { number: 1, name: "counterUpdateRequest", shape: "single", type: CounterUpdate },
];

export interface List {
  name: string;
  capacity: Int64;
  values: string[];
}
export const List: MessageType<List> = [
  { number: 1, name: "name", shape: "single", type: "string" },
  { number: 2, name: "capacity", shape: "single", type: "int64" },
  { number: 3, name: "values", shape: "list", type: "string" },
];

export interface FieldMask {
  paths: string[];
}
export const FieldMask: MessageType<FieldMask> = [
  { number: 1, name: "paths", shape: "list", type: "string" },
];

export interface UpdateListRequest {
  list?: List;
  update_mask?: FieldMask;
}
export const UpdateListRequest: MessageType<UpdateListRequest> = [
  { number: 1, name: "list", shape: "single", type: List },
  { number: 2, name: "update_mask", shape: "single", type: FieldMask },
];

export interface ListValue {
  name: string;
  value: string;
}
export const ListValue: MessageType<ListValue> = [
  { number: 1, name: "name", shape: "single", type: "string" },
  { number: 2, name: "value", shape: "single", type: "string" },
];
