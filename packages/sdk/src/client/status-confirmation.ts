import { AgonesError } from "../errors.ts";
import type { GameServer } from "../game-server.ts";
import type { Scope } from "./scope.ts";
import type { StatusEdit, StatusSender } from "./status-sender.ts";
import { nowMs } from "./timer.ts";
import { UpdateFeed } from "./update-feed.ts";
import { allocatedSince, delaysWrites, SETTLE_MS } from "./write-delay.ts";

/** A read can catch the sidecar in the middle of a flush, and no update need follow. So look again after this long. */
const RECHECK_MS = 250;

interface Reading<Value> {
  /** The sidecar's own value. */
  pending: Value;
  stored: Value | undefined;
  gameServer: GameServer;
}

/** What is known about an edit since it was last sent. */
interface Attempt<Value> {
  before: Reading<Value>;
  latest: Reading<Value>;
  sentAt: number | undefined;
  /** Whether nothing else was queued for the name. */
  wasAlone: boolean;
  mayBeLost: boolean;
  /** Whether the stored value has changed other than by an allocation. */
  hasFlushed: boolean;
  /** Whether a later edit of this client's overlaps it, so that a resend would be out of order. */
  isOvertaken: boolean;
}

/**
 * One confirmed edit of a counter or list. The sidecar stores all its edits of a name at once, so an edit is stored
 * when the GameServer has caught up with the sidecar's own value. After a lost connection, that may also mean that a
 * restart has lost the edit, so the value itself must show it.
 */
export class StatusConfirmation<Value> {
  readonly #sender: StatusSender<Value>;
  readonly #scope: Scope;
  readonly #name: string;
  readonly #feed: UpdateFeed;
  /** A later `set` of the same thing takes its place: the newer value confirms both, and is the one resent. */
  #edit: StatusEdit<Value>;
  #attempt: Attempt<Value> | undefined;
  /** Ends the call early, when another call has confirmed the same edit. */
  #finish: (() => void) | undefined;

  constructor(sender: StatusSender<Value>, scope: Scope, name: string, edit: StatusEdit<Value>) {
    this.#sender = sender;
    this.#scope = scope;
    this.#name = name;
    this.#edit = edit;
    this.#feed = new UpdateFeed(sender.session.hub, scope);
    sender.onEdit(scope, (laterName, later, isConfirmed) => {
      const { subject, mode } = this.#edit;
      if (!this.#attempt || laterName !== name) return;
      if (isConfirmed) {
        if (later === this.#edit) this.#finish?.();
      } else if (mode === "set" && later.mode === "set" && later.subject === subject) this.#edit = later;
      else
        this.#attempt.isOvertaken ||= subject.startsWith(later.subject) || later.subject.startsWith(subject);
    });
  }

  run(): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#finish = resolve;
      this.#confirm().then(resolve, reject);
    });
  }

  async #confirm(): Promise<void> {
    const { session, kind } = this.#sender;
    const inTurn = (task: () => Promise<void>): Promise<void> =>
      this.#sender.inTurn(this.#scope, this.#name, task);
    await inTurn(async () => {
      await this.#feed.waitUntilLive();
      await this.#send(await this.#read());
    });
    for (let attempt = this.#attempt; attempt; attempt = this.#attempt) {
      const { stored, gameServer } = attempt.latest;
      const hasNews = (): boolean =>
        this.#feed.interrupted ||
        !kind.isSame(kind.stored(session.lastSeen ?? gameServer, this.#name), stored);
      if (delaysWrites(gameServer)) await this.#feed.until(hasNews, RECHECK_MS);
      await inTurn(() => this.#check(attempt));
    }
    this.#sender.announce(this.#name, this.#edit, true);
  }

  /** Leaves no attempt if there is nothing to wait for. */
  async #send(before: Reading<Value>): Promise<void> {
    const [sender, name, edit] = [this.#sender, this.#name, this.#edit];
    const { pending, stored, gameServer } = before;
    this.#attempt = undefined;
    const wasAlone = sender.kind.isSame(pending, stored) && hasSettled(sender.sentAt.get(name), gameServer);
    // A second write of a value that is queued could be stored on its own, later. So wait for the first.
    let mayBeLost = edit.mode === "set" && edit.holds(pending, pending);
    if (mayBeLost) {
      sender.announce(name, edit);
      if (wasAlone) return;
    } else {
      const send = (): Promise<void> =>
        sender.send(this.#scope, name, edit).catch((error: AgonesError) => {
          if (error.code !== "UNAVAILABLE") throw error;
          mayBeLost = true;
        });
      await (delaysWrites(gameServer)
        ? sender.session.spacing.inTurn(sender.kind.name, this.#scope, send)
        : send());
    }
    const sentAt = sender.sentAt.get(name);
    this.#attempt = {
      before,
      latest: before,
      sentAt,
      wasAlone,
      mayBeLost,
      hasFlushed: false,
      isOvertaken: false,
    };
  }

  async #check(attempt: Attempt<Value>): Promise<void> {
    const { kind, sentAt } = this.#sender;
    const { before, latest } = attempt;
    const settled = hasSettled(attempt.sentAt, before.gameServer);
    const now = await this.#read();
    if (await this.#feed.waitUntilLive()) attempt.mayBeLost = true;
    attempt.hasFlushed ||=
      !kind.isSame(now.stored, latest.stored) && !allocatedSince(now.gameServer, latest.gameServer);
    attempt.latest = now;
    const edit = this.#edit;
    const holds = (value: Value | undefined): boolean =>
      value !== undefined && edit.holds(value, before.pending);
    const changed = !kind.isSame(now.stored, before.stored);
    const caughtUp = kind.isSame(now.pending, now.stored);

    if (!attempt.mayBeLost || holds(now.stored)) {
      if (caughtUp && changed && sentAt.get(this.#name) === attempt.sentAt) sentAt.delete(this.#name);
      // Under constant writes the GameServer never catches up, and only time can confirm the edit.
      if (caughtUp ? changed || settled : settled && attempt.hasFlushed) this.#attempt = undefined;
      return;
    }
    // If only the connection broke, the sidecar still has the edit.
    if (holds(now.pending) || (edit.mode === "step" && !settled)) return;
    const isUntouched =
      attempt.wasAlone && caughtUp && now.gameServer.generation === before.gameServer.generation;
    if (attempt.isOvertaken || (edit.mode === "step" && (changed || !isUntouched))) {
      const reason = `the connection to the sidecar was lost and the ${kind.name} may have changed meanwhile`;
      throw new AgonesError("ABORTED", `${reason}, so the write was not sent again`);
    }
    await this.#send(now);
  }

  async #read(): Promise<Reading<Value>> {
    const { kind, session } = this.#sender;
    const pending = await kind.readPending(this.#scope, this.#name);
    const gameServer = await session.readGameServer(this.#scope);
    return { pending, gameServer, stored: kind.stored(gameServer, this.#name) };
  }
}

function hasSettled(sentAt: number | undefined, gameServer: GameServer): boolean {
  return sentAt === undefined || !delaysWrites(gameServer) || nowMs() - sentAt >= SETTLE_MS;
}
