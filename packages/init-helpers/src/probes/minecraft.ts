// The server list ping of Java Edition 1.7 and later: https://wiki.vg/Server_List_Ping
import * as v from "valibot";
import { section } from "../options/fields.ts";
import { defineProbe, probeKeys } from "./definition.ts";
import { encodeStatusRequest, StatusReader } from "./minecraft-packets.ts";
import type { Probe } from "./probe.ts";
import { connectToGame } from "./tcp.ts";

export const minecraft = defineProbe({
  options: section({ type: v.literal("minecraft"), ...probeKeys }),
  protocol: () => "TCP",
  countsPlayers: () => true,
  plan: ({ port }) => `minecraft probe of port ${port}`,
  open: () => minecraftProbe,
});

const minecraftProbe: Probe = async (target, signal) => {
  const socket = await connectToGame(target, signal);
  socket.write(encodeStatusRequest(target));
  const reader = new StatusReader();
  for await (const chunk of socket) {
    const status = reader.add(chunk);
    if (status) return status.players;
  }
  throw new Error("the game closed the connection before its status was complete");
};
