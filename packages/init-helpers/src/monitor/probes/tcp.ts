import { connect } from "node:net";
import type { Probe } from "./probe.ts";

/** Passes when the port accepts a connection. Nothing is sent or read. */
export const tcpProbe: Probe = ({ host, port }, { pass, fail }) => {
  const socket = connect(port, host, () => pass()).on("error", fail);
  return () => socket.destroy();
};
