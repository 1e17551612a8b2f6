import * as grpc from "@grpc/grpc-js";
import { AgonesError, codeNumber, ERROR_CODES } from "../errors.ts";
import type { GameServer } from "../game-server.ts";
import type { SidecarStatus } from "../transport/failures.ts";
import type { GameServer as OfficialGameServer, ServiceError } from "./types.ts";

function sortedEntries<T>(record: Record<string, T>): [string, T][] {
  return Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1));
}

export function toOfficialGameServer(gameServer: GameServer): OfficialGameServer {
  const { labels, annotations, health, state, address, addresses, ports, players, counters, lists, ...meta } =
    gameServer;
  return {
    objectMeta: { ...meta, annotationsMap: sortedEntries(annotations), labelsMap: sortedEntries(labels) },
    spec: { health },
    status: {
      state,
      address,
      addressesList: addresses,
      portsList: ports,
      players: players && { count: players.count, capacity: players.capacity, idsList: players.ids },
      countersMap: sortedEntries(counters),
      listsMap: sortedEntries(lists).map(([name, { capacity, values }]) => [
        name,
        { capacity, valuesList: values },
      ]),
    },
  } as OfficialGameServer;
}

/** Keeps the sidecar's own code and message, if any, since code written for the official client checks them. */
export function toServiceError(thrown: unknown): ServiceError {
  const error =
    thrown instanceof AgonesError ? thrown : new AgonesError("UNKNOWN", String(thrown), { cause: thrown });
  const fromSidecar = typeof Object(error.cause).details === "string" && !(error.cause instanceof Error);
  const { code, details } = fromSidecar
    ? (error.cause as SidecarStatus)
    : { code: codeNumber(error.code), details: error.message };
  const message = `${code} ${ERROR_CODES[code - 1]}: ${details}`;
  return Object.assign(new Error(message, { cause: error }), {
    code,
    details,
    metadata: new grpc.Metadata(),
  });
}

/** The official client treats a missing string as empty, and does not reject a value of another type. */
export function toText(value: unknown): string {
  return String(value ?? "");
}

/** The official client treats a missing number as 0, and accepts a string of digits or a number above 2^53. */
export function toInteger(value: unknown): bigint | number {
  const given = value ?? 0;
  const whole = typeof given === "bigint" || Number.isInteger(given) || /^-?\d+$/.test(String(given));
  return whole ? BigInt(given as string) : Number(given);
}
