import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { MIB } from "../support/text-file.ts";
import { describeTarget, type Outcome, type Probe } from "./probe.ts";
import { connectToGame } from "./tcp.ts";

/** On node:http, since undici alone would take the monitor past its memory limit. Each probe has its own connection. */
export function httpProbe(scheme: string, path: string, headers: Record<string, string>): Probe {
  const http = process.getBuiltinModule("node:http");
  const { pathname, search } = new URL(`http://game${path}`);
  // A game's certificate cannot name its Pod's address.
  const secure = (socket: Socket): Socket =>
    scheme === "https"
      ? process.getBuiltinModule("node:tls").connect({ socket, rejectUnauthorized: false })
      : socket;

  return (target, outcome) => {
    const socket = connectToGame(target, outcome, () => {
      const options = {
        path: pathname + search,
        headers: {
          host: describeTarget(target),
          "user-agent": "agones-init",
          ...headers,
        },
        createConnection: () => secure(socket),
      };
      try {
        http.get(options, (response) => readReply(response, outcome)).on("error", outcome.fail);
      } catch (error) {
        outcome.fail(error);
      }
    });
    return () => socket.destroy();
  };
}

function readReply(response: IncomingMessage, { pass, fail }: Outcome): void {
  const status = response.statusCode ?? 0;
  let bytes = 0;
  response
    .on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > MIB) fail(new Error("the reply is over the limit of 1 MiB"));
    })
    .on("end", () => (status >= 200 && status < 400 ? pass() : fail(new Error(`the status is ${status}`))))
    .on("error", fail);
}
