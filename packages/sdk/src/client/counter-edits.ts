import type { GameServer, Int64 } from "../game-server.ts";
import type { CounterUpdate } from "../wire/generated/messages.ts";
import { GetCounter, UpdateCounter } from "../wire/generated/methods.ts";
import { toInt64 } from "../wire/int64.ts";
import type { Scope } from "./scope.ts";
import type { Session } from "./session.ts";
import type { StatusEdit, StatusKind } from "./status-sender.ts";

type Counter = GameServer["counters"][string];

export function counterKind(session: Session): StatusKind<Counter> {
  return {
    name: "counter",
    readPending: (scope, name) => session.read(scope, GetCounter, { name }),
    stored: ({ counters }, name) => counters[name],
    isSame: (a, b) => a?.count === b?.count && a?.capacity === b?.capacity,
  };
}

function update(session: Session, scope: Scope, change: Partial<CounterUpdate>): Promise<unknown> {
  const repeat = change.countDiff === undefined ? "repeatable" : "once";
  return session.write(scope, UpdateCounter, { counterUpdateRequest: change as CounterUpdate }, repeat);
}

export function setCounter(
  session: Session,
  name: string,
  field: keyof Counter,
  value: Int64,
): StatusEdit<Counter> {
  return {
    subject: field,
    mode: "set",
    send: (scope) => update(session, scope, { name, [field]: value }),
    holds: (counter) => counter[field] === value,
  };
}

export function moveCounter(session: Session, name: string, diff: bigint): StatusEdit<Counter> {
  // A cluster rejects a change by zero, while local mode accepts it. Read the counter instead, which behaves the same
  // in both and still fails on an unknown name.
  if (diff === 0n) {
    return {
      subject: "nothing",
      mode: "set",
      send: (scope) => session.read(scope, GetCounter, { name }),
      holds: () => true,
    };
  }
  return {
    subject: "count",
    mode: "step",
    send: (scope) => update(session, scope, { name, countDiff: toInt64(diff) }),
    holds: ({ count }, before) => BigInt(count) === BigInt(before.count) + diff,
  };
}
