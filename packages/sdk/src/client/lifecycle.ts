import type { WriteOptions } from "../api.ts";
import type { Session } from "./session.ts";
import type { StateChange } from "./state-changes.ts";
import { confirmState, type StateChannel } from "./state-confirmation.ts";

/** Sends state calls in order, and confirms them on request. */
export class Lifecycle {
  readonly #session: Session;
  /** The last state call that may have reached the sidecar. There it replaces any call that is still pending. */
  #newest: StateChange | undefined;

  constructor(session: Session) {
    this.#session = session;
  }

  change(change: StateChange, options?: WriteOptions): Promise<void> {
    const session = this.#session;
    return session.run(change.action, options, (scope) => {
      const send = async (call: StateChange, repeat: "once" | "no-retry"): Promise<void> => {
        try {
          await session.write(scope, call.method, call.request, repeat);
        } finally {
          if (scope.mayHaveWritten) this.#newest = call;
        }
      };
      const channel: StateChannel = {
        inTurn: (task) => session.queue.run("state", scope, task),
        send: () => send(change, "once"),
        resend: () => send(this.#newest ?? change, "no-retry"),
        replaced: () => this.#newest?.method !== change.method,
      };
      return options?.confirm ? confirmState(session, scope, change, channel) : channel.inTurn(channel.send);
    });
  }
}
