import { AgonesError } from "../errors.ts";
import type { Dispatcher } from "./dispatcher.ts";
import type { LocalSidecar } from "./types.ts";

export function createFaults(dispatcher: Dispatcher): Pick<LocalSidecar, "fail" | "hang" | "loseReply"> {
  return {
    fail(method, { times, code = "UNAVAILABLE", message = `${method} was made to fail` } = {}) {
      return dispatcher.addFault(method, times, (responder) =>
        responder.fail(new AgonesError(code, message)),
      );
    },

    hang(method, { times } = {}) {
      const held = new Set<() => void>();
      const removeFault = dispatcher.addFault(method, times, (responder, proceed) => {
        const release = (): void => proceed(responder);
        held.add(release);
        responder.onClose(() => held.delete(release));
      });
      return () => {
        removeFault();
        for (const release of held) release();
        held.clear();
      };
    },

    loseReply(method, { times } = {}) {
      return dispatcher.addFault(method, times, (responder, proceed) =>
        proceed({ ...responder, send: responder.cut, fail: responder.cut }),
      );
    },
  };
}
