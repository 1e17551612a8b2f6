import type { GameServer } from "../game-server.ts";
import * as wire from "./generated/messages.ts";
import { emptyMessage } from "./schema.ts";

export function fromWire(message: wire.GameServer): GameServer {
  const meta = message.object_meta ?? emptyMessage(wire.ObjectMeta);
  const status = message.status ?? emptyMessage(wire.Status);
  const health = message.spec?.health ?? emptyMessage(wire.HealthSpec);
  const gameServer: GameServer = {
    name: meta.name,
    namespace: meta.namespace,
    uid: meta.uid,
    resourceVersion: meta.resource_version,
    generation: meta.generation,
    creationTimestamp: Number(meta.creation_timestamp),
    deletionTimestamp: Number(meta.deletion_timestamp),
    labels: meta.labels,
    annotations: meta.annotations,
    state: status.state,
    address: status.address,
    addresses: status.addresses,
    ports: status.ports,
    counters: status.counters,
    lists: status.lists,
    health: {
      disabled: health.disabled,
      periodSeconds: health.period_seconds,
      failureThreshold: health.failure_threshold,
      initialDelaySeconds: health.initial_delay_seconds,
    },
  };
  if (status.players) gameServer.players = status.players;
  return gameServer;
}

export function toWire(gameServer: GameServer): wire.GameServer {
  const { name, namespace, uid, generation, annotations, labels } = gameServer;
  const { state, address, addresses, ports, players, counters, lists, health } = gameServer;
  return {
    object_meta: {
      name,
      namespace,
      uid,
      resource_version: gameServer.resourceVersion,
      generation,
      creation_timestamp: gameServer.creationTimestamp,
      deletion_timestamp: gameServer.deletionTimestamp,
      annotations,
      labels,
    },
    spec: {
      health: {
        disabled: health.disabled,
        period_seconds: health.periodSeconds,
        failure_threshold: health.failureThreshold,
        initial_delay_seconds: health.initialDelaySeconds,
      },
    },
    status: { state, address, addresses, ports, players, counters, lists },
  };
}

/** A copy that shares nothing with the original. */
export function copyGameServer(gameServer: GameServer): GameServer {
  return JSON.parse(JSON.stringify(gameServer));
}
