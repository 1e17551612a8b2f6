import type { Amount, BetaClient, CallOptions } from "../api.ts";
import { AgonesError, quote } from "../errors.ts";
import type { Counter, CounterUpdate, List, Name } from "../wire/generated/messages.ts";
import * as methods from "../wire/generated/methods.ts";
import { toInt64 } from "../wire/int64.ts";
import type { Method } from "../wire/schema.ts";
import { checkAmount, checkName, checkText } from "./arguments.ts";
import type { Scope } from "./scope.ts";
import type { Session } from "./session.ts";

const LIST_POLL_MS = 50;
const EDITS_PENDING = new AgonesError(
  "DEADLINE_EXCEEDED",
  "the sidecar has not stored the earlier edits of the list, and would drop them",
);

type Kind = "counter" | "list";
type Options = CallOptions | undefined;

/** Updates resolve to nothing, because many versions of Agones answer them with an empty message. */
export function createBeta(session: Session): BetaClient {
  const read = <T>(kind: Kind, method: Method<Name, T>, name: string, options: Options): Promise<T> =>
    session.run(`get the ${kind} ${quote(name)}`, options, (scope) =>
      session.read(scope, method, { name: checkName(`the ${kind}'s name`, name) }),
    );
  const counter = (name: string, options: Options): Promise<Counter> =>
    read("counter", methods.GetCounter, name, options);
  const list = (name: string, options: Options): Promise<List> =>
    read("list", methods.GetList, name, options);

  const update = (
    kind: Kind,
    name: string,
    options: Options,
    send: (scope: Scope) => Promise<unknown>,
  ): Promise<void> =>
    session.run(`update the ${kind} ${quote(name)}`, options, async (scope) => {
      await session.queue.run(`${kind} ${checkName(`the ${kind}'s name`, name)}`, scope, () => send(scope));
    });

  const writeCounter = (scope: Scope, change: Partial<CounterUpdate>): Promise<unknown> => {
    const repeat = change.countDiff === undefined ? "repeatable" : "once";
    return session.write(
      scope,
      methods.UpdateCounter,
      { counterUpdateRequest: change as CounterUpdate },
      repeat,
    );
  };
  const setCounter = (
    name: string,
    field: "count" | "capacity",
    value: Amount,
    options: Options,
  ): Promise<void> =>
    update("counter", name, options, (scope) =>
      writeCounter(scope, { name, [field]: checkAmount(`the ${field}`, value) }),
    );
  const addToCounter = (name: string, sign: bigint, amount: Amount, options: Options): Promise<void> =>
    update("counter", name, options, (scope) => {
      const countDiff = toInt64(sign * BigInt(checkAmount("the amount", amount)));
      // A cluster rejects a change by zero, while local mode accepts it. Read the counter instead, which
      // behaves the same in both and still fails on an unknown name.
      if (countDiff === 0) return session.read(scope, methods.GetCounter, { name });
      return writeCounter(scope, { name, countDiff });
    });
  const editList = (
    method: typeof methods.AddListValue,
    name: string,
    value: string,
    options: Options,
  ): Promise<void> =>
    update("list", name, options, (scope) =>
      session.write(scope, method, { name, value: checkText("the value", value) }, "once"),
    );

  return {
    getCounterCount: async (name, options) => (await counter(name, options)).count,
    setCounterCount: (name, count, options) => setCounter(name, "count", count, options),
    incrementCounter: (name, amount = 1, options) => addToCounter(name, 1n, amount, options),
    decrementCounter: (name, amount = 1, options) => addToCounter(name, -1n, amount, options),
    getCounterCapacity: async (name, options) => (await counter(name, options)).capacity,
    setCounterCapacity: (name, capacity, options) => setCounter(name, "capacity", capacity, options),
    getListValues: async (name, options) => (await list(name, options)).values,
    getListLength: async (name, options) => (await list(name, options)).values.length,
    listContains: async (name, value, options) => (await list(name, options)).values.includes(value),
    appendListValue: (name, value, options) => editList(methods.AddListValue, name, value, options),
    deleteListValue: (name, value, options) => editList(methods.RemoveListValue, name, value, options),
    getListCapacity: async (name, options) => (await list(name, options)).capacity,
    setListCapacity: (name, capacity, options) =>
      update("list", name, options, async (scope) => {
        // Leave `values` out, because over HTTP the sidecar overwrites every field that the body has.
        const changed = { name, capacity: checkAmount("the capacity", capacity) } as List;
        const request = { list: changed, update_mask: { paths: ["capacity"] } };
        await waitForListEdits(session, scope, name);
        return session.write(scope, methods.UpdateList, request, "repeatable");
      }),
  };
}

/**
 * UpdateList drops the list's pending edits, so wait until the stored list equals the sidecar's own, which includes
 * them. The read also fails for an unknown name, on which UpdateList crashes the sidecar before Agones 1.59.
 */
async function waitForListEdits(session: Session, scope: Scope, name: string): Promise<void> {
  for (;;) {
    const { values } = await session.read(scope, methods.GetList, { name });
    const stored = (await session.readGameServer(scope)).lists[name]?.values;
    if (JSON.stringify(values) === JSON.stringify(stored)) break;
    scope.lastFailure = EDITS_PENDING;
    await scope.sleep(LIST_POLL_MS);
  }
  scope.lastFailure = undefined;
}
