// A2S_INFO: https://developer.valvesoftware.com/wiki/Server_queries
import * as v from "valibot";
import { flag, section } from "../options/fields.ts";
import { readInfo } from "./a2s-info.ts";
import { Reassembler } from "./a2s-packets.ts";
import { defineProbe, probeKeys } from "./definition.ts";
import { failOnThrow, type Probe } from "./probe.ts";

const QUERY = Buffer.from("\xff\xff\xff\xffTSource Engine Query\0", "latin1");
const CHALLENGE = 0x41;
const CHALLENGE_BYTES = 4;
const MAX_CHALLENGES = 3;

export const a2s = defineProbe({
  options: section({
    type: v.literal("a2s"),
    ...probeKeys,
    /** Whether bots count as players. */
    countBots: v.optional(flag, false),
  }),
  protocol: () => "UDP",
  countsPlayers: () => true,
  plan: ({ port }) => `a2s probe of port ${port}`,
  open: ({ countBots }) => a2sProbe(countBots),
});

/** Each probe has its own socket, so that a late reply is never mistaken for the answer to the next probe. */
function a2sProbe(countBots: boolean): Probe {
  const { createSocket } = process.getBuiltinModule("node:dgram");
  return ({ host, port }, outcome) => {
    const socket = createSocket(host.includes(":") ? "udp6" : "udp4");
    const reassembler = new Reassembler();
    let challenges = 0;
    const receive = (datagram: Buffer): void => {
      const message = reassembler.add(datagram);
      if (!message) return;
      if (message[0] === CHALLENGE) {
        if (message.length <= CHALLENGE_BYTES) throw new Error("the challenge is truncated");
        if (++challenges > MAX_CHALLENGES) throw new Error("the game answers each challenge with another");
        socket.send(Buffer.concat([QUERY, message.subarray(1, 1 + CHALLENGE_BYTES)]));
        return;
      }
      const { players, bots, capacity } = readInfo(message);
      // The player count normally includes bots. If there are more bots than players, this game's does not.
      const humans = bots > players ? players : players - bots;
      outcome.pass({ count: countBots ? humans + bots : humans, capacity });
    };
    socket.on("error", outcome.fail).on("message", failOnThrow(outcome, receive));
    socket.on("connect", () => socket.send(QUERY)).connect(port, host);
    return () => socket.close();
  };
}
