import { once } from "node:events";
import { createServer, type Server, type Socket } from "node:net";
import { type Game, type GameOptions, type Listening, startGame } from "./game.ts";

export async function listenOn(server: Server, { host, port }: Game): Promise<Listening> {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => {
    sockets.add(socket.on("error", () => {}).on("close", () => sockets.delete(socket)));
  });
  await once(server.listen({ host, port, ipv6Only: true }), "listening");
  return {
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        for (const socket of sockets) socket.destroy();
      }),
  };
}

/** Accepts connections. Like a real one, it goes on accepting them while it hangs. */
export function startTcpGame(options: GameOptions = {}): Promise<Game> {
  return startGame(options, {}, (game) => {
    const server = createServer((socket) => {
      game.requests++;
      if (game.behaviour === "nonsense") socket.write(game.nonsense);
      socket.resume();
    });
    return listenOn(server, game);
  });
}
