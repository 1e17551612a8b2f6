// A WebSocket game server that hosts one match after another. The game itself is in match.mjs.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { readInitOutput } from "@agones-ts/init-helpers/output";
import { verify } from "@agones-ts/init-helpers/player-tokens";
import { connect, counterOf, hasState } from "@agones-ts/sdk";
import { WebSocketServer } from "ws";
import { startMatch } from "./match.mjs";

const draining = new AbortController();
process.on("SIGTERM", () => {
  console.log("draining: no further match will start");
  draining.abort();
});

const { env, ports } = await readInitOutput(process.argv[2]);
const sdk = await connect();
sdk.startHealth();

let match;

/** A player's first message is a token, which the matchmaker issued for one match on this GameServer. */
async function admit(socket) {
  const signal = AbortSignal.timeout(5000);
  const [token] = await once(socket, "message", { signal });
  const { playerId, claims } = await verify(String(token), {
    secret: env.PLAYER_TOKEN_SECRET,
    gameServerUid: env.GAMESERVER_UID,
  });
  // A player can arrive before the news of the allocation does.
  while (!match || match.id !== claims.match) await sleep(50, undefined, { signal });
  if (socket.readyState === socket.OPEN) match.join(playerId, socket);
}

const server = new WebSocketServer({ host: process.env.HOST, port: ports.game, maxPayload: 4096 });
server.on("connection", (socket) => {
  // Without this listener, one client's bad frame would end the process.
  socket.on("error", (error) => console.warn(`dropped a connection: ${error.message}`));
  admit(socket).catch(() => socket.close(1008, "send a valid token for the current match"));
});
await once(server, "listening");

/** Setting the count is safe to repeat after an outage, where adding to it is not. A failure must not end the match. */
function reportPlayers(count) {
  sdk.beta.setCounterCount("players", count, { confirm: true }).catch((error) => {
    if (error.code !== "CANCELLED") console.warn(`the player count is out of date: ${error.message}`);
  });
}

// On a server that is Allocated already, Ready would undo the allocation. The loop plays that match first.
if (!hasState(await sdk.getGameServer(), "Allocated")) await sdk.ready({ confirm: true });
try {
  for await (const allocation of sdk.allocations({ signal: draining.signal })) {
    match = startMatch({
      id: allocation.annotations.match,
      capacity: counterOf(allocation, "players").capacity,
      limitMs: Number(env.MATCH_SECONDS) * 1000,
      onPlayerCount: reportPlayers,
    });
    console.log(`match ${match.id} started`);
    await match.ended;
    console.log(`match ${match.id} ended`);
    await sdk.beta.setCounterCount("players", 0, { confirm: true });
    if (draining.signal.aborted) break;
    // With `after`, this does nothing if the server has been allocated again meanwhile.
    await sdk.ready({ confirm: true, after: allocation });
  }
} catch (error) {
  if (error.code !== "CANCELLED") throw error;
}

server.close();
await sdk.shutdown({ confirm: true });
for (const socket of server.clients) socket.terminate();
await sdk.close();
