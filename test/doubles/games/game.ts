/** `hang` takes requests and answers none; `nonsense` answers each with bytes of another protocol. */
export type Behaviour = "answer" | "hang" | "nonsense";

export interface GameOptions {
  /** Default: a free one. */
  port?: number;
  /** Default: 127.0.0.1. */
  host?: string;
  /** How long the port stays closed. `Infinity` means until `start()`. Default: 0. */
  startDelayMs?: number;
  /** Humans. Default: 0. */
  players?: number;
  /** Default: 10. */
  capacity?: number;
}

/** What a protocol reads on each request. Tests may change it at any time. */
export interface GameState {
  behaviour: Behaviour;
  players: number;
  capacity: number;
  /** What `nonsense` sends. */
  nonsense: Uint8Array;
  /** The queries or connections received. */
  requests: number;
}

export interface Game extends GameState {
  readonly host: string;
  readonly port: number;
  /** Opens the port, again after `die()`. */
  start(): Promise<void>;
  /** Closes the port, and cuts every connection. */
  die(): Promise<void>;
  close(): Promise<void>;
}

export interface Listening {
  port: number;
  close(): Promise<void>;
}

/** Gives a protocol's server the life of a game. `extra` holds the protocol's own settings. */
export async function startGame<Extra extends object>(
  { port: wanted = 0, host = "127.0.0.1", startDelayMs = 0, players = 0, capacity = 10 }: GameOptions,
  extra: Extra,
  listen: (game: Game & Extra) => Promise<Listening>,
): Promise<Game & Extra> {
  let listening: Promise<Listening> | undefined;
  let timer: NodeJS.Timeout | undefined;
  const die = async (): Promise<void> => {
    const open = listening;
    listening = undefined;
    clearTimeout(timer);
    await (await open)?.close();
  };
  const game = {
    ...extra,
    host,
    port: wanted,
    players,
    capacity,
    behaviour: "answer" as Behaviour,
    nonsense: Buffer.from("\xff\xff\xff\xff\xff\x00 this is no reply\r\n\r\n", "latin1"),
    requests: 0,
    async start(): Promise<void> {
      listening ??= listen(game);
      game.port = (await listening).port;
    },
    die,
    close: die,
  };
  // A late game opens its port for a moment too, to find a free one.
  if (startDelayMs === 0 || wanted === 0) await game.start();
  if (startDelayMs > 0) await die();
  if (startDelayMs > 0 && Number.isFinite(startDelayMs)) timer = setTimeout(game.start, startDelayMs);
  return game;
}
