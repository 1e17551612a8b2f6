import { Readable } from "node:stream";
import type { Dispatcher } from "undici";
import { onAbort } from "../../support/deadline.ts";
import { formatDuration } from "../../support/duration.ts";
import { type Connection, keepForReuse } from "./connections.ts";
import { HttpError, networkError, type Subject } from "./errors.ts";
import type { ReplyHead } from "./types.ts";

const BUFFERED_CHUNKS = 16;

export interface Outgoing extends Subject {
  url: URL;
  headers: Record<string, string>;
  body: string | Uint8Array | undefined;
}

export interface Incoming extends ReplyHead {
  /** Yields Buffers. Destroying it ends the exchange. */
  body: Readable;
}

export interface Limits {
  signal: AbortSignal;
  timeoutMs: number;
  /** How long the server may stay silent. Time spent waiting for the reader does not count. */
  idleTimeoutMs: number;
}

/** One request and its reply, with no redirect followed. An abort fails it with the signal's reason. */
export function exchange(connection: Connection, outgoing: Outgoing, limits: Limits): Promise<Incoming> {
  const { url, method, headers, label, idempotent } = outgoing;
  return new Promise((resolve, reject) => {
    let controller: Dispatcher.DispatchController | undefined;
    let ended = false;
    let unlink = (): void => {};
    const end = (): boolean => {
      if (ended) return false;
      ended = true;
      clearTimeout(deadline);
      clearTimeout(silence);
      unlink();
      return true;
    };
    const fail = (error: unknown): void => {
      if (!end()) return;
      connection.destroy();
      reject(error);
      body.destroy(error instanceof Object ? (error as Error) : new Error(String(error)));
    };
    const timeOut = (problem: string): void =>
      fail(new HttpError(outgoing, problem, { transient: true, reached: controller !== undefined }));
    const deadline = after(limits.timeoutMs, () => timeOut("timed out"));
    const silence = after(limits.idleTimeoutMs, () => {
      if (!controller?.paused) timeOut(`nothing arrived for ${formatDuration(limits.idleTimeoutMs)}`);
    });
    const body = new Readable({
      // In object mode, chunks are handed on as they are, never joined into a copy.
      objectMode: true,
      highWaterMark: BUFFERED_CHUNKS,
      read() {
        if (ended || !controller?.paused) return;
        silence?.refresh();
        controller.resume();
      },
      destroy(error, done) {
        if (end()) connection.destroy();
        done(error);
      },
    });
    // A reader gets the error from the stream; without one it must not crash the process.
    body.on("error", () => {});
    unlink = onAbort(limits.signal, () => fail(limits.signal.reason));
    if (ended) return;

    connection.dispatcher.dispatch(
      { origin: url.origin, path: url.pathname + url.search, method, headers, body: outgoing.body },
      {
        onRequestStart(started) {
          controller = started;
        },
        onResponseStart(_, status, received) {
          silence?.refresh();
          if (status < 200) return;
          resolve({ status, ok: status < 300, headers: flatten(received), label, method, idempotent, body });
        },
        onResponseData(flow, chunk) {
          silence?.refresh();
          // undici sends an empty chunk on each resume; counting it would pause again, for ever.
          if (!ended && chunk.length > 0 && !body.push(chunk)) flow.pause();
        },
        onResponseEnd() {
          if (!end()) return;
          keepForReuse(connection);
          body.push(null);
        },
        onResponseError: (_, cause) =>
          fail(networkError(outgoing, cause, controller !== undefined, connection.route)),
      },
    );
  });
}

function after(ms: number, fire: () => void): NodeJS.Timeout | undefined {
  return ms < 2 ** 31 ? setTimeout(fire, Math.max(ms, 0)) : undefined;
}

function flatten(headers: Record<string, string | string[] | undefined>): ReplyHead["headers"] {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name, [value].flat().join(", ")]),
  );
}
