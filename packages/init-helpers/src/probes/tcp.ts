import { connect, type Socket } from "node:net";
import type { Outcome, Probe, Target } from "./probe.ts";

/** Passes when the port accepts a connection. Nothing is sent or read. */
export const tcpProbe: Probe = (target, outcome) => {
  const socket = connectToGame(target, outcome, () => outcome.pass());
  return () => socket.destroy();
};

/** While nothing listens, the system may give a socket the game's own port, and it then connects to itself. */
export function connectToGame({ host, port }: Target, { fail }: Outcome, onConnect: () => void): Socket {
  const socket = connect({ host, port }, () => {
    if (socket.localPort !== port || socket.localAddress !== socket.remoteAddress) return onConnect();
    // A plain close would keep the game from binding its port for a minute.
    socket.resetAndDestroy();
    fail(new Error("the connection was refused"));
  });
  return socket.on("error", fail);
}
