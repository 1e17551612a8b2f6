import type { GameServer } from "../game-server.ts";
import type { Scope } from "./scope.ts";
import type { Session } from "./session.ts";
import { nowMs } from "./timer.ts";

/** How to read either counters or lists. */
export interface StatusKind<Value> {
  name: "counter" | "list";
  /** The sidecar's own value, which includes the writes that it has not stored yet. */
  readPending(scope: Scope, name: string): Promise<Value>;
  stored(gameServer: GameServer, name: string): Value | undefined;
  isSame(a: Value | undefined, b: Value | undefined): boolean;
}

export interface StatusEdit<Value> {
  /** What it changes. Two edits overlap if one's subject begins with the other's. */
  subject: string;
  /** A `set` is skipped when it would change nothing. A `step` counts twice if it is stored twice. */
  mode: "set" | "member" | "step";
  send(scope: Scope): Promise<unknown>;
  /** Whether `value` is as this edit leaves it. `before` is the sidecar's value just before the edit. */
  holds(value: Value, before: Value): boolean;
}

type Listener<Value> = (name: string, edit: StatusEdit<Value>, isConfirmed: boolean) => void;

/** Sends the edits of either counters or lists, in order for each name. */
export class StatusSender<Value> {
  readonly session: Session;
  readonly kind: StatusKind<Value>;
  /** For each name, when this client last sent a write, unless that is known to be stored. */
  readonly sentAt = new Map<string, number>();
  readonly #listeners = new Set<Listener<Value>>();

  constructor(session: Session, kind: StatusKind<Value>) {
    this.session = session;
    this.kind = kind;
  }

  inTurn<T>(scope: Scope, name: string, task: () => Promise<T>): Promise<T> {
    return this.session.queue.run(`${this.kind.name} ${name}`, scope, task);
  }

  async send(scope: Scope, name: string, edit: StatusEdit<Value>): Promise<void> {
    let succeeded = false;
    try {
      await edit.send(scope);
      succeeded = true;
    } finally {
      if (scope.mayHaveWritten) this.sentAt.set(name, nowMs());
      if (scope.mayHaveWritten || succeeded) this.announce(name, edit);
    }
  }

  /** Calls `listener` with each later edit, and again when that is confirmed, until `scope` ends. */
  onEdit(scope: Scope, listener: Listener<Value>): void {
    this.#listeners.add(listener);
    scope.onEnd(() => this.#listeners.delete(listener));
  }

  announce(name: string, edit: StatusEdit<Value>, isConfirmed = false): void {
    for (const listener of this.#listeners) listener(name, edit, isConfirmed);
  }
}
