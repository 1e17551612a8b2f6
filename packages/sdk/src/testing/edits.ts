// The sidecar keeps pending changes to counters and lists as edits, and applies them to whatever is stored by then
// (pkg/sdkserver/sdkserver.go in Agones). So an increment adds to what an allocation has set meanwhile.
import type { GameServer, Int64 } from "../game-server.ts";
import { toInt64 } from "../wire/int64.ts";

type Counter = GameServer["counters"][string];
type List = GameServer["lists"][string];

export const MAX_LIST_CAPACITY = 1000;

export interface CounterEdit {
  capacity: Int64 | undefined;
  count: Int64 | undefined;
  diff: bigint;
}

export interface ListEdit {
  capacity?: Int64 | undefined;
  remove: string[];
  append: string[];
}

export function applyCounterEdit(stored: Counter, edit: CounterEdit | undefined): Counter {
  if (!edit) return stored;
  const capacity = edit.capacity ?? stored.capacity;
  const count = BigInt(edit.count ?? stored.count) + edit.diff;
  return { count: count > BigInt(capacity) ? capacity : toInt64(count < 0n ? 0n : count), capacity };
}

export function applyListEdit(stored: List, edit: ListEdit | undefined): List {
  if (!edit) return stored;
  const capacity = edit.capacity ?? stored.capacity;
  const values = new Set([...without(stored.values, edit.remove), ...edit.append]);
  return { capacity, values: [...values].slice(0, Number(capacity)) };
}

export function without(values: string[], unwanted: string[]): string[] {
  const excluded = new Set(unwanted);
  return values.filter((value) => !excluded.has(value));
}

export function edited<Value, Edit>(
  stored: Record<string, Value>,
  edits: Map<string, Edit>,
  apply: (value: Value, edit: Edit | undefined) => Value,
): Record<string, Value> {
  return Object.fromEntries(
    Object.entries(stored).map(([name, value]) => [name, apply(value, edits.get(name))]),
  );
}
