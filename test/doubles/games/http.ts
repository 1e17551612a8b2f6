import { createServer, type IncomingMessage } from "node:http";
import { type Game, type GameOptions, startGame } from "./game.ts";
import { listenOn } from "./tcp.ts";

export interface HttpSettings {
  /** Default: 200. */
  status: number;
  body: string;
  lastRequest?: Pick<IncomingMessage, "url" | "headers">;
}

/** Answers every path. */
export function startHttpGame(
  options: GameOptions & Partial<HttpSettings> = {},
): Promise<Game & HttpSettings> {
  const { status = 200, body = "ok" } = options;
  return startGame<HttpSettings>(options, { status, body }, (game) => {
    const server = createServer(({ url, headers, socket }, response) => {
      game.requests++;
      game.lastRequest = { url, headers };
      if (game.behaviour === "nonsense") socket.end(game.nonsense);
      if (game.behaviour === "answer") response.writeHead(game.status).end(game.body);
    });
    return listenOn(server, game);
  });
}
