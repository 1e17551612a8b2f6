import { once } from "node:events";
import { connect, type Socket } from "node:net";
import * as v from "valibot";
import { section } from "../options/fields.ts";
import { onAbort } from "../support/deadline.ts";
import { defineProbe, probeKeys } from "./definition.ts";
import type { Target } from "./probe.ts";

export const tcp = defineProbe({
  options: section({ type: v.literal("tcp"), ...probeKeys }),
  protocol: () => "TCP",
  plan: ({ port }) => `tcp probe of port ${port}`,
  // It passes when the port accepts a connection. Nothing is sent or read.
  open: () => (target, signal) => connectToGame(target, signal).then(() => undefined),
});

/**
 * While nothing listens on the game's port, the kernel may pick that same port for this end of the connection.
 * The socket then connects to itself, which is reported as a refused connection.
 */
export async function connectToGame({ host, port }: Target, signal: AbortSignal): Promise<Socket> {
  // An error that comes when the probe is no longer listening must not crash the monitor.
  const socket = connect({ host, port }).on("error", () => {});
  onAbort(signal, () => socket.destroy());
  await once(socket, "connect", { signal });
  if (socket.localPort !== port || socket.localAddress !== socket.remoteAddress) return socket;
  // A normal close would leave the port in TIME_WAIT, and the game could not bind it for a minute.
  socket.resetAndDestroy();
  throw Object.assign(new Error("the socket connected to itself"), { code: "ECONNREFUSED" });
}
