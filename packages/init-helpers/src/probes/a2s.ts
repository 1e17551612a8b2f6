// A2S_INFO: https://developer.valvesoftware.com/wiki/Server_queries
import { createSocket } from "node:dgram";
import { readInfo } from "./a2s-info.ts";
import { Reassembler } from "./a2s-packets.ts";
import { guarded, type Probe } from "./probe.ts";

const QUERY = Buffer.from("\xff\xff\xff\xffTSource Engine Query\0", "latin1");
const CHALLENGE = 0x41;
const CHALLENGE_BYTES = 4;
const MAX_CHALLENGES = 3;

/** Each probe has its own socket, so that a late reply cannot pass for the next one. */
export function a2sProbe(countBots: boolean): Probe {
  return ({ host, port }, outcome) => {
    const socket = createSocket(host.includes(":") ? "udp6" : "udp4");
    const reassembler = new Reassembler();
    let challenges = 0;
    const receive = (datagram: Buffer): void => {
      const message = reassembler.add(datagram);
      if (!message) return;
      if (message[0] === CHALLENGE) {
        if (message.length <= CHALLENGE_BYTES) throw new Error("the challenge is cut short");
        if (++challenges > MAX_CHALLENGES) throw new Error("the game answers each challenge with another");
        socket.send(Buffer.concat([QUERY, message.subarray(1, 1 + CHALLENGE_BYTES)]));
        return;
      }
      const { players, bots, capacity } = readInfo(message);
      // Bots are among the players, unless they outnumber them: then this game counts them apart.
      const humans = bots > players ? players : players - bots;
      outcome.pass({ count: countBots ? humans + bots : humans, capacity });
    };
    socket.on("error", outcome.fail).on("message", guarded(outcome, receive));
    socket.on("connect", () => socket.send(QUERY)).connect(port, host);
    return () => socket.close();
  };
}
