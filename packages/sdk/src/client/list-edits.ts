import { AgonesError } from "../errors.ts";
import type { GameServer, Int64 } from "../game-server.ts";
import type { List as WireList } from "../wire/generated/messages.ts";
import { AddListValue, GetList, RemoveListValue, UpdateList } from "../wire/generated/methods.ts";
import type { Scope } from "./scope.ts";
import type { Session } from "./session.ts";
import type { StatusEdit, StatusKind } from "./status-sender.ts";

type List = GameServer["lists"][string];

const LIST_POLL_MS = 50;
const EDITS_PENDING = new AgonesError(
  "DEADLINE_EXCEEDED",
  "the sidecar has not stored the earlier edits of the list, and would drop them",
);
/** After these, the list is not as it was read: someone else has changed it, or the connection broke. */
const READ_AGAIN_AFTER = ["UNAVAILABLE", "NOT_FOUND", "ALREADY_EXISTS", "OUT_OF_RANGE"];

const sameValues = (a: readonly string[] | undefined, b: readonly string[] | undefined): boolean =>
  JSON.stringify(a) === JSON.stringify(b);

export function listKind(session: Session): StatusKind<List> {
  return {
    name: "list",
    readPending: (scope, name) => session.read(scope, GetList, { name }),
    stored: ({ lists }, name) => lists[name],
    isSame: (a, b) => a?.capacity === b?.capacity && sameValues(a?.values, b?.values),
  };
}

export function setMember(
  session: Session,
  name: string,
  value: string,
  isMember: boolean,
): StatusEdit<List> {
  return {
    subject: `values ${JSON.stringify(value)}`,
    mode: "member",
    send: (scope) => session.write(scope, isMember ? AddListValue : RemoveListValue, { name, value }, "once"),
    holds: ({ values }) => values.includes(value) === isMember,
  };
}

/** Removes and adds values one by one, because UpdateList fails under the default RBAC role of Agones 1.55 to 1.60. */
export function setValues(session: Session, name: string, wanted: string[]): StatusEdit<List> {
  const send = async (scope: Scope): Promise<void> => {
    for (;;) {
      const { capacity, values } = await session.read(scope, GetList, { name });
      if (sameValues(values, wanted)) return;
      if (wanted.length > Number(capacity)) {
        throw new AgonesError(
          "OUT_OF_RANGE",
          `${wanted.length} values do not fit its capacity of ${capacity}`,
        );
      }
      // Values can only be added at the end, so one that is out of order is removed and added again.
      let kept = 0;
      const unwanted: string[] = [];
      for (const value of values) {
        if (value === wanted[kept]) kept++;
        else unwanted.push(value);
      }
      try {
        for (const value of unwanted) await session.write(scope, RemoveListValue, { name, value }, "once");
        for (const value of wanted.slice(kept))
          await session.write(scope, AddListValue, { name, value }, "once");
      } catch (error) {
        if (!(error instanceof AgonesError && READ_AGAIN_AFTER.includes(error.code))) throw error;
        scope.lastFailure = error;
        await scope.sleep(LIST_POLL_MS);
      }
    }
  };
  return { subject: "values", mode: "set", send, holds: ({ values }) => sameValues(values, wanted) };
}

export function setCapacity(session: Session, name: string, capacity: Int64): StatusEdit<List> {
  const send = async (scope: Scope): Promise<unknown> => {
    await waitForListEdits(session, scope, name);
    // Leave `values` out, because over HTTP the sidecar overwrites every field that the body has.
    const request = { list: { name, capacity } as WireList, update_mask: { paths: ["capacity"] } };
    return session.write(scope, UpdateList, request, "repeatable");
  };
  return { subject: "capacity", mode: "set", send, holds: (list) => list.capacity === capacity };
}

/**
 * UpdateList drops the list's pending edits, so wait until the stored list equals the sidecar's own, which includes
 * them. The read also fails for an unknown name, on which UpdateList crashes the sidecar before Agones 1.59.
 */
async function waitForListEdits(session: Session, scope: Scope, name: string): Promise<void> {
  for (;;) {
    const { values } = await session.read(scope, GetList, { name });
    const stored = (await session.readGameServer(scope)).lists[name]?.values;
    if (sameValues(values, stored)) break;
    scope.lastFailure = EDITS_PENDING;
    await scope.sleep(LIST_POLL_MS);
  }
  scope.lastFailure = undefined;
}
