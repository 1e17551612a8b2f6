import { connect, type Socket } from "node:net";
import * as v from "valibot";
import { section } from "../options/fields.ts";
import { defineProbe, probeKeys } from "./definition.ts";
import type { Outcome, Probe, Target } from "./probe.ts";

export const tcp = defineProbe({
  options: section({ type: v.literal("tcp"), ...probeKeys }),
  protocol: () => "TCP",
  plan: ({ port }) => `tcp probe of port ${port}`,
  open: () => tcpProbe,
});

/** Passes when the port accepts a connection. Nothing is sent or read. */
const tcpProbe: Probe = (target, outcome) => {
  const socket = connectToGame(target, outcome, () => outcome.pass());
  return () => socket.destroy();
};

/**
 * While nothing listens on the game's port, the kernel may pick that same port for this end of the connection.
 * The socket then connects to itself, which is reported as a refused connection.
 */
export function connectToGame({ host, port }: Target, { fail }: Outcome, onConnect: () => void): Socket {
  const socket = connect({ host, port }, () => {
    if (socket.localPort !== port || socket.localAddress !== socket.remoteAddress) return onConnect();
    // A normal close would leave the port in TIME_WAIT, and the game could not bind it for a minute.
    socket.resetAndDestroy();
    fail(Object.assign(new Error("the socket connected to itself"), { code: "ECONNREFUSED" }));
  });
  return socket.on("error", fail);
}
