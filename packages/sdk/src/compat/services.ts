import type { AgonesClient } from "../api.ts";
import { toInteger, toText } from "./conversions.ts";
import type { Alpha, Beta } from "./types.ts";

/** Runs a call on the client, and converts a failure to the official client's error shape. */
type Invoke = <T>(call: (client: AgonesClient) => Promise<T>) => Promise<T>;

export function createBeta(invoke: Invoke): Beta {
  // In the official client, a negative amount moves the counter the other way.
  const move = (key: string, change: bigint | number): Promise<void> =>
    invoke(({ beta }) =>
      change < 0 ? beta.decrementCounter(key, -change) : beta.incrementCounter(key, change),
    );
  return {
    getCounterCount: (key) => invoke(({ beta }) => beta.getCounterCount(key) as Promise<number>),
    incrementCounter: (key, amount) => move(key, toInteger(amount ?? 1)),
    decrementCounter: (key, amount) => move(key, -toInteger(amount ?? 1)),
    setCounterCount: (key, amount) => invoke(({ beta }) => beta.setCounterCount(key, toInteger(amount))),
    getCounterCapacity: (key) => invoke(({ beta }) => beta.getCounterCapacity(key) as Promise<number>),
    setCounterCapacity: (key, amount) =>
      invoke(({ beta }) => beta.setCounterCapacity(key, toInteger(amount))),
    getListCapacity: (key) => invoke(({ beta }) => beta.getListCapacity(key) as Promise<number>),
    setListCapacity: (key, amount) => invoke(({ beta }) => beta.setListCapacity(key, toInteger(amount))),
    listContains: (key, value) => invoke(({ beta }) => beta.listContains(key, value)),
    getListLength: (key) => invoke(({ beta }) => beta.getListLength(key)),
    getListValues: (key) => invoke(({ beta }) => beta.getListValues(key)),
    appendListValue: (key, value) => invoke(({ beta }) => beta.appendListValue(key, toText(value))),
    deleteListValue: (key, value) => invoke(({ beta }) => beta.deleteListValue(key, toText(value))),
  };
}

export function createAlpha(invoke: Invoke): Alpha {
  return {
    playerConnect: (id) => invoke(({ alpha }) => alpha.playerConnect(toText(id))),
    playerDisconnect: (id) => invoke(({ alpha }) => alpha.playerDisconnect(toText(id))),
    setPlayerCapacity: (capacity) =>
      invoke(({ alpha }) => alpha.setPlayerCapacity(toInteger(capacity)).then(() => ({}))),
    getPlayerCapacity: () => invoke(({ alpha }) => alpha.getPlayerCapacity() as Promise<number>),
    getPlayerCount: () => invoke(({ alpha }) => alpha.getPlayerCount() as Promise<number>),
    isPlayerConnected: (id) => invoke(({ alpha }) => alpha.isPlayerConnected(toText(id))),
    getConnectedPlayers: () => invoke(({ alpha }) => alpha.getConnectedPlayers()),
  };
}
