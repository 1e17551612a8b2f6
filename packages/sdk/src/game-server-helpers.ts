import { AgonesError, quote } from "./errors.ts";
import type { GameServer, GameServerState } from "./game-server.ts";

type Literals<Text> = Text extends string ? (string extends Text ? never : Text) : never;

/** The states that Agones has today. Unlike `GameServerState`, it accepts no other string. */
export type KnownGameServerState = Literals<GameServerState>;

/** A counter as numbers, for arithmetic. Above 2^53 they are rounded; the `Int64` fields and calls are exact. */
export interface CounterNumbers {
  count: number;
  capacity: number;
  /** The capacity minus the count. */
  available: number;
}

/** Whether the GameServer is in one of these states. The compiler rejects a misspelt one, which `===` lets pass. */
export function hasState(
  gameServer: Pick<GameServer, "state">,
  ...states: [KnownGameServerState, ...KnownGameServerState[]]
): boolean {
  return states.some((state) => state === gameServer.state);
}

/** A counter of this GameServer. @throws AgonesError `NOT_FOUND` if it declares none of that name. */
export function counterOf({ counters }: Pick<GameServer, "counters">, name: string): CounterNumbers {
  const counter = Object.hasOwn(counters, name) ? counters[name] : undefined;
  if (counter) return toNumbers(counter);
  throw new AgonesError(
    "NOT_FOUND",
    `The GameServer has no counter ${quote(name)}. Declare it under spec.counters.`,
  );
}

export function toNumbers({ count, capacity }: GameServer["counters"][string]): CounterNumbers {
  return {
    count: Number(count),
    capacity: Number(capacity),
    available: Number(BigInt(capacity) - BigInt(count)),
  };
}
