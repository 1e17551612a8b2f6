import { AgonesError, codeNumber, quote } from "../../errors.ts";
import { GameServer } from "../../wire/generated/messages.ts";
import { fromJson, isObject } from "../../wire/json.ts";
import type { MessageType } from "../../wire/schema.ts";
import { connectionError, statusError, streamEnded, unreadableReply } from "../failures.ts";
import type { Receiver } from "../transport.ts";
import { LineSplitter, MAX_MESSAGE_BYTES } from "./line-splitter.ts";
import type { ResponseHandler } from "./sender.ts";

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Converts the body of a failed response, or an error line of the watch, to an error. */
function gatewayError(httpStatus: number, text: string): AgonesError {
  const json = parseJson(text);
  const { code, message } = Object(isObject(json) && json.error ? json.error : json);
  if (typeof code !== "number" || typeof message !== "string") {
    const cause = new Error(`HTTP ${httpStatus} ${quote(text)}`);
    return httpStatus >= 502 && httpStatus <= 504 ? connectionError(cause, true) : unreadableReply(cause);
  }
  // For a call that the sidecar does not have, the gateway has no route. gRPC reports UNIMPLEMENTED, so do
  // the same.
  const noRoute = httpStatus === 404 && message === "Not Found";
  return noRoute
    ? statusError({
        code: codeNumber("UNIMPLEMENTED"),
        details: "this version of Agones does not support the call",
      })
    : statusError({ code, details: message });
}

/** Creates a response handler that passes any error thrown while reading the body to the receiver. */
function handler(
  receiver: Receiver<never>,
  body: { data(chunk: Buffer, status: number): void; end(status: number): void },
): ResponseHandler {
  let status = 0;
  const guarded = (read: () => void): void => {
    try {
      read();
    } catch (error) {
      receiver.error(error instanceof AgonesError ? error : unreadableReply(error));
    }
  };
  return {
    start(code) {
      status = code;
    },
    data: (chunk) => guarded(() => body.data(chunk, status)),
    end: () => guarded(() => body.end(status)),
    error: (cause, sent) => receiver.error(connectionError(cause, sent)),
  };
}

export function replyHandler<T>(type: MessageType<T>, receiver: Receiver<T>): ResponseHandler {
  const chunks: Buffer[] = [];
  let length = 0;
  return handler(receiver, {
    data(chunk) {
      length += chunk.length;
      if (length > MAX_MESSAGE_BYTES) throw new Error(`it is over ${MAX_MESSAGE_BYTES} bytes`);
      chunks.push(chunk);
    },
    end(status) {
      const text = Buffer.concat(chunks).toString();
      if (status !== 200) throw gatewayError(status, text);
      receiver.message(fromJson(type, parseJson(text)));
    },
  });
}

export function watchHandler(receiver: Receiver<GameServer>): ResponseHandler {
  const splitter = new LineSplitter();
  const read = (lines: string[], status: number): void => {
    for (const line of lines) {
      const json = parseJson(line);
      if (status !== 200 || !isObject(json) || json.error) throw gatewayError(status, line);
      if (json.result) receiver.message(fromJson(GameServer, json.result));
    }
  };
  return handler(receiver, {
    data: (chunk, status) => read(splitter.push(chunk), status),
    end(status) {
      read(splitter.end(), status);
      throw streamEnded();
    },
  });
}
