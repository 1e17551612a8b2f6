// The server list ping of Java Edition 1.7 and later: https://wiki.vg/Server_List_Ping
import type { Socket } from "node:net";
import * as v from "valibot";
import { section } from "../options/fields.ts";
import { defineProbe, probeKeys } from "./definition.ts";
import { encodeStatusRequest, StatusReader } from "./minecraft-packets.ts";
import { failOnThrow, type Probe } from "./probe.ts";
import { connectToGame } from "./tcp.ts";

export const minecraft = defineProbe({
  options: section({ type: v.literal("minecraft"), ...probeKeys }),
  protocol: () => "TCP",
  countsPlayers: () => true,
  plan: ({ port }) => `minecraft probe of port ${port}`,
  open: () => minecraftProbe,
});

const minecraftProbe: Probe = (target, outcome) => {
  const reader = new StatusReader();
  const receive = (chunk: Buffer): void => {
    const status = reader.add(chunk);
    if (status) outcome.pass(status.players);
  };
  const socket: Socket = connectToGame(target, outcome, () => socket.write(encodeStatusRequest(target)))
    .on("data", failOnThrow(outcome, receive))
    .on("end", () =>
      outcome.fail(new Error("the game closed the connection before its status was complete")),
    );
  return () => socket.destroy();
};
