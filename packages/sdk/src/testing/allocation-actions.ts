// What a GameServerAllocation does to counters and lists. It rests on CounterActions, ListActions and their validation
// in Agones' pkg/apis/allocation/v1/gameserverallocation.go, and on the GameServer methods that they call.
import { checkAmount } from "../client/arguments.ts";
import { invalidArgument, quote } from "../errors.ts";
import type { GameServer } from "../game-server.ts";
import { applyCounterEdit, applyListEdit, edited, MAX_LIST_CAPACITY, without } from "./edits.ts";
import type { AllocationActions, CounterAction, ListAction } from "./types.ts";

type Counter = GameServer["counters"][string];
type List = GameServer["lists"][string];

/** Agones allocates the server even if a name is unknown or an action cannot be applied, and skips that action. */
export function applyActions(
  gameServer: GameServer,
  { counters = {}, lists = {} }: AllocationActions,
): Pick<GameServer, "counters" | "lists"> {
  return {
    counters: edited(gameServer.counters, new Map(Object.entries(counters)), applyCounterAction),
    lists: edited(gameServer.lists, new Map(Object.entries(lists)), applyListAction),
  };
}

function applyCounterAction(stored: Counter, { action, amount, capacity }: CounterAction = {}): Counter {
  if (
    (action === undefined) !== (amount === undefined) ||
    ![undefined, "Increment", "Decrement"].includes(action)
  ) {
    throw invalidArgument(
      `a counter action needs both an amount and the action "Increment" or "Decrement", but has ${quote(amount)} and ${quote(action)}`,
    );
  }
  const resized = applyCounterEdit(stored, {
    capacity: checkAmount("a counter action's capacity", capacity ?? stored.capacity),
    count: undefined,
    diff: 0n,
  });
  const size = BigInt(checkAmount("a counter action's amount", amount ?? 0));
  return applyCounterEdit(resized, {
    capacity: undefined,
    count: undefined,
    diff: action === "Decrement" ? -size : size,
  });
}

function applyListAction(
  stored: List,
  { addValues = [], deleteValues = [], capacity }: ListAction = {},
): List {
  const wanted = checkAmount("a list action's capacity", capacity ?? stored.capacity);
  const grown = applyListEdit(stored, {
    capacity: Number(wanted) > MAX_LIST_CAPACITY ? undefined : wanted,
    remove: [],
    append: addValues,
  });
  return { ...grown, values: without(grown.values, deleteValues) };
}
