// Generated from proto/ by `npm run generate`. Do not edit.
import type { Method } from "../schema.ts";
import * as m from "./messages.ts";

export const Ready: Method<m.Empty, m.Empty> = {
  name: "Ready",
  grpcPath: "/agones.dev.sdk.SDK/Ready",
  verb: "POST",
  path: "/ready",
  request: m.Empty,
  response: m.Empty,
};

export const Allocate: Method<m.Empty, m.Empty> = {
  name: "Allocate",
  grpcPath: "/agones.dev.sdk.SDK/Allocate",
  verb: "POST",
  path: "/allocate",
  request: m.Empty,
  response: m.Empty,
};

export const Shutdown: Method<m.Empty, m.Empty> = {
  name: "Shutdown",
  grpcPath: "/agones.dev.sdk.SDK/Shutdown",
  verb: "POST",
  path: "/shutdown",
  request: m.Empty,
  response: m.Empty,
};

export const Reserve: Method<m.Duration, m.Empty> = {
  name: "Reserve",
  grpcPath: "/agones.dev.sdk.SDK/Reserve",
  verb: "POST",
  path: "/reserve",
  request: m.Duration,
  response: m.Empty,
};

export const Health: Method<m.Empty, m.Empty> = {
  name: "Health",
  grpcPath: "/agones.dev.sdk.SDK/Health",
  verb: "POST",
  path: "/health",
  request: m.Empty,
  response: m.Empty,
};

export const GetGameServer: Method<m.Empty, m.GameServer> = {
  name: "GetGameServer",
  grpcPath: "/agones.dev.sdk.SDK/GetGameServer",
  verb: "GET",
  path: "/gameserver",
  request: m.Empty,
  response: m.GameServer,
};

export const WatchGameServer: Method<m.Empty, m.GameServer> = {
  name: "WatchGameServer",
  grpcPath: "/agones.dev.sdk.SDK/WatchGameServer",
  verb: "GET",
  path: "/watch/gameserver",
  request: m.Empty,
  response: m.GameServer,
};

export const SetLabel: Method<m.KeyValue, m.Empty> = {
  name: "SetLabel",
  grpcPath: "/agones.dev.sdk.SDK/SetLabel",
  verb: "PUT",
  path: "/metadata/label",
  request: m.KeyValue,
  response: m.Empty,
};

export const SetAnnotation: Method<m.KeyValue, m.Empty> = {
  name: "SetAnnotation",
  grpcPath: "/agones.dev.sdk.SDK/SetAnnotation",
  verb: "PUT",
  path: "/metadata/annotation",
  request: m.KeyValue,
  response: m.Empty,
};

export const PlayerConnect: Method<m.PlayerID, m.Bool> = {
  name: "PlayerConnect",
  grpcPath: "/agones.dev.sdk.alpha.SDK/PlayerConnect",
  verb: "POST",
  path: "/alpha/player/connect",
  request: m.PlayerID,
  response: m.Bool,
};

export const PlayerDisconnect: Method<m.PlayerID, m.Bool> = {
  name: "PlayerDisconnect",
  grpcPath: "/agones.dev.sdk.alpha.SDK/PlayerDisconnect",
  verb: "POST",
  path: "/alpha/player/disconnect",
  request: m.PlayerID,
  response: m.Bool,
};

export const SetPlayerCapacity: Method<m.Count, m.Empty> = {
  name: "SetPlayerCapacity",
  grpcPath: "/agones.dev.sdk.alpha.SDK/SetPlayerCapacity",
  verb: "PUT",
  path: "/alpha/player/capacity",
  request: m.Count,
  response: m.Empty,
};

export const GetPlayerCapacity: Method<m.Empty, m.Count> = {
  name: "GetPlayerCapacity",
  grpcPath: "/agones.dev.sdk.alpha.SDK/GetPlayerCapacity",
  verb: "GET",
  path: "/alpha/player/capacity",
  request: m.Empty,
  response: m.Count,
};

export const GetPlayerCount: Method<m.Empty, m.Count> = {
  name: "GetPlayerCount",
  grpcPath: "/agones.dev.sdk.alpha.SDK/GetPlayerCount",
  verb: "GET",
  path: "/alpha/player/count",
  request: m.Empty,
  response: m.Count,
};

export const IsPlayerConnected: Method<m.PlayerID, m.Bool> = {
  name: "IsPlayerConnected",
  grpcPath: "/agones.dev.sdk.alpha.SDK/IsPlayerConnected",
  verb: "GET",
  path: "/alpha/player/connected/{playerID}",
  request: m.PlayerID,
  response: m.Bool,
};

export const GetConnectedPlayers: Method<m.Empty, m.PlayerIDs> = {
  name: "GetConnectedPlayers",
  grpcPath: "/agones.dev.sdk.alpha.SDK/GetConnectedPlayers",
  verb: "GET",
  path: "/alpha/player/connected",
  request: m.Empty,
  response: m.PlayerIDs,
};

export const GetCounter: Method<m.Name, m.Counter> = {
  name: "GetCounter",
  grpcPath: "/agones.dev.sdk.beta.SDK/GetCounter",
  verb: "GET",
  path: "/v1beta1/counters/{name}",
  request: m.Name,
  response: m.Counter,
};

export const UpdateCounter: Method<m.UpdateCounterRequest, m.Counter> = {
  name: "UpdateCounter",
  grpcPath: "/agones.dev.sdk.beta.SDK/UpdateCounter",
  verb: "PATCH",
  path: "/v1beta1/counters/{name}",
  payload: "counterUpdateRequest",
  request: m.UpdateCounterRequest,
  response: m.Counter,
};

export const GetList: Method<m.Name, m.List> = {
  name: "GetList",
  grpcPath: "/agones.dev.sdk.beta.SDK/GetList",
  verb: "GET",
  path: "/v1beta1/lists/{name}",
  request: m.Name,
  response: m.List,
};

export const UpdateList: Method<m.UpdateListRequest, m.List> = {
  name: "UpdateList",
  grpcPath: "/agones.dev.sdk.beta.SDK/UpdateList",
  verb: "PATCH",
  path: "/v1beta1/lists/{name}",
  payload: "list",
  request: m.UpdateListRequest,
  response: m.List,
};

export const AddListValue: Method<m.ListValue, m.List> = {
  name: "AddListValue",
  grpcPath: "/agones.dev.sdk.beta.SDK/AddListValue",
  verb: "POST",
  path: "/v1beta1/lists/{name}:addValue",
  request: m.ListValue,
  response: m.List,
};

export const RemoveListValue: Method<m.ListValue, m.List> = {
  name: "RemoveListValue",
  grpcPath: "/agones.dev.sdk.beta.SDK/RemoveListValue",
  verb: "POST",
  path: "/v1beta1/lists/{name}:removeValue",
  request: m.ListValue,
  response: m.List,
};
