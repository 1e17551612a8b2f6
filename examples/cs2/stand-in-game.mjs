// Stands in for CS2 in rehearse.sh. It answers Steam's A2S_INFO query on CS2_PORT, has three players for a few
// queries once the server is allocated, and then ends.
import { createSocket } from "node:dgram";
import { readFileSync } from "node:fs";

const { CS2_PORT, CS2_STARTMAP, CS2_MAXPLAYERS } = process.env;
const stateFile = process.argv[2];
let queriesLeft = 3;

const socket = createSocket("udp4").on("message", (_query, { port, address }) => {
  // The monitor rewrites agones.json at each allocation.
  const inMatch = JSON.parse(readFileSync(stateFile, "utf8")).gameServer.state === "Allocated";
  if (inMatch && queriesLeft-- === 0) {
    console.log("the match is over");
    return socket.close();
  }
  const reply = Buffer.concat([
    Buffer.from(`\xff\xff\xff\xffI\x11A stand-in\0${CS2_STARTMAP}\0csgo\0Counter-Strike 2\0`, "latin1"),
    // The app ID 730, the players, the capacity and the bots.
    Buffer.of(0xda, 0x02, inMatch ? 3 : 0, Number(CS2_MAXPLAYERS), 0),
    Buffer.from("dl\0\x011.0.0.0\0", "latin1"),
  ]);
  socket.send(reply, port, address);
});
socket.bind(Number(CS2_PORT), "127.0.0.1", () => console.log(`playing ${CS2_STARTMAP} on port ${CS2_PORT}`));
