import { connect, type IncomingHttpHeaders } from "node:http2";
import { authority, type Endpoint } from "../../endpoints.ts";
import { AgonesError } from "../../errors.ts";
import { WatchGameServer } from "../../wire/generated/methods.ts";
import { connectionError, statusError, streamEnded } from "../failures.ts";
import type { Receiver, Watch } from "../transport.ts";

/** Each gRPC message follows a compression flag and its length in four bytes. */
const PREFIX_BYTES = 5;
/** grpc-js has the same limit for the other calls. */
const MAX_MESSAGE_BYTES = 4 * 1024 * 1024;

/**
 * Opens the watch on an HTTP/2 connection of its own. grpc-js keeps the process alive for as long as any call is
 * open, and has no way to exempt one.
 */
export function openWatch(endpoint: Endpoint, handshakeTimeoutMs: number, receiver: Receiver<Buffer>): Watch {
  const session = connect(`http://${authority(endpoint)}`);
  let sent = false;
  const fail = (cause: unknown): void => receiver.error(connectionError(cause, sent));
  session.setTimeout(handshakeTimeoutMs, () =>
    fail(new Error(`no gRPC connection to ${authority(endpoint)}`)),
  );
  session.on("error", fail).once("remoteSettings", () => {
    sent = true;
    session.setTimeout(0);
  });

  const readStatus = ({ "grpc-status": code, "grpc-message": text = "" }: IncomingHttpHeaders): void => {
    if (code === undefined) return;
    const details = process.getBuiltinModule("node:querystring").unescape(String(text));
    receiver.error(code === "0" ? streamEnded() : statusError({ code: Number(code), details }));
  };
  let unread: Buffer = Buffer.alloc(0);
  const readMessages = (chunk: Buffer): void => {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= PREFIX_BYTES) {
      const length = unread.readUInt32BE(1);
      if (length > MAX_MESSAGE_BYTES) {
        receiver.error(new AgonesError("RESOURCE_EXHAUSTED", `an update is over ${MAX_MESSAGE_BYTES} bytes`));
        return;
      }
      if (unread.length < PREFIX_BYTES + length) return;
      receiver.message(unread.subarray(PREFIX_BYTES, PREFIX_BYTES + length));
      unread = unread.subarray(PREFIX_BYTES + length);
    }
  };
  session
    .request({
      ":method": "POST",
      ":path": WatchGameServer.grpcPath,
      "content-type": "application/grpc",
      te: "trailers",
    })
    .on("response", readStatus)
    .on("trailers", readStatus)
    .on("data", readMessages)
    .on("error", (error: Error) => fail(error.cause ?? error))
    .on("close", () => fail(new Error("the stream was closed")))
    .end(Buffer.alloc(PREFIX_BYTES));
  return {
    cancel: () => session.destroy(),
    keepProcessAlive: (keep) => (keep ? session.ref() : session.unref()),
  };
}
