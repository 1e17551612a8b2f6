import { randomBytes } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { type Game, type GameOptions, startGame } from "./game.ts";

/** `source-2006` has no size field. */
export type SplitLayout = "source" | "source-2006" | "goldsrc";

export interface A2sSettings {
  /** Reported among the players too, as Source does. Default: 0. */
  bots: number;
  /** Leaves bots out of the players, as a CS:GO server did in gamedig's issue 297: 1 player, 7 bots. Default: false. */
  botsListedApart?: boolean | undefined;
  /** Replaces these fields of a Source reply. Default: those of CS2. */
  identity?: { appId: number; version?: string; keywords?: string } | undefined;
  /** Whether a query must repeat a challenge. `endless` accepts none. Default: true. */
  challenge: boolean | "endless";
  /** Sends the reply in three packets, last first. */
  split?: SplitLayout | undefined;
  /** `goldsrc` is the obsolete reply; `rust` gives its counts in the keywords. Default: `source`. */
  dialect: "source" | "goldsrc" | "rust";
}

export type A2sGame = Game & A2sSettings;

const latin1 = (text: string): Buffer => Buffer.from(text, "latin1");
const WHOLE = latin1("\xff\xff\xff\xff");
const QUERY = Buffer.concat([WHOLE, latin1("TSource Engine Query\0")]);

/** The reply to A2S_INFO, unsplit. */
export function infoPacket(
  game: Omit<A2sSettings, "challenge"> & Pick<Game, "players" | "capacity">,
): Buffer {
  const { capacity, bots, dialect, identity } = game;
  const players = game.players + (game.botsListedApart ? 0 : bots);
  // A count overflows its byte: in a reply that GameQ recorded, Rust gives a capacity of 575 as 63.
  const counts = Buffer.of(players % 256, capacity % 256);
  const names = "A stand-in server\0de_dust2\0csgo\0Counter-Strike\0";
  if (dialect === "goldsrc") {
    const mod = `\x01link\0download\0\0${"\0".repeat(10)}`;
    const start = latin1(`m127.0.0.1:27015\0${names}`);
    return Buffer.concat([WHOLE, start, counts, latin1(`\x2fdl\0${mod}\x01`), Buffer.of(bots)]);
  }
  const gameId = Buffer.alloc(8);
  const appId = identity?.appId ?? (dialect === "rust" ? 252_490 : 730);
  gameId.writeUInt32LE(appId);
  // In GameQ's recordings, an app ID that does not fit the 16-bit field is 0 there.
  const shortId = appId > 0xffff ? Buffer.alloc(2) : gameId.subarray(0, 2);
  const usualKeywords = dialect === "rust" ? `mp${capacity},cp${players},ptrak,qp0` : "secure,cp99,mp99,B:99";
  const extras = `\xb1\x87\x69${"\x01".repeat(8)}${identity?.keywords ?? usualKeywords}\0`;
  const end = latin1(`dl\0\x01${identity?.version ?? "1.40.0.0"}\0${extras}`);
  return Buffer.concat([WHOLE, latin1(`I\x11${names}`), shortId, counts, Buffer.of(bots), end, gameId]);
}

export function splitPacket(whole: Buffer, layout: SplitLayout, total = 3, id = 7): Buffer[] {
  const size = Math.ceil(whole.length / total);
  return Array.from({ length: total }, (_, number) => {
    const head = Buffer.alloc(8, 0xff).fill(0xfe, 0, 1);
    head.writeUInt32LE(id, 4);
    const place = {
      source: [total, number, 0xe0, 0x04],
      "source-2006": [total, number],
      goldsrc: [number * 16 + total],
    }[layout];
    return Buffer.concat([head, Buffer.from(place), whole.subarray(number * size, (number + 1) * size)]);
  });
}

/** Answers A2S_INFO over UDP. */
export function startA2sGame(options: GameOptions & Partial<A2sSettings> = {}): Promise<A2sGame> {
  const { bots = 0, challenge = true, split, dialect = "source", botsListedApart, identity } = options;
  const token = randomBytes(4).fill(1, 0, 1);
  const settings = { bots, challenge, split, dialect, botsListedApart, identity };
  return startGame<A2sSettings>(options, settings, async (game) => {
    const socket = createSocket(
      game.host.includes(":") ? { type: "udp6", ipv6Only: true } : { type: "udp4" },
    );
    socket.on("message", (query, { port, address }) => {
      for (const reply of repliesTo(query, token, game)) socket.send(reply, port, address, () => {});
    });
    await once(socket.bind(game.port, game.host), "listening");
    return { close: () => new Promise((resolve) => socket.close(resolve)) };
  });
}

function repliesTo(query: Buffer, token: Buffer, game: A2sGame): Uint8Array[] {
  if (!query.subarray(0, QUERY.length).equals(QUERY)) return [];
  const accepted = !game.challenge || (game.challenge === true && query.subarray(QUERY.length).equals(token));
  if (game.behaviour === "answer" && !accepted) return [Buffer.concat([WHOLE, latin1("A"), token])];
  game.requests++;
  if (game.behaviour !== "answer") return game.behaviour === "hang" ? [] : [game.nonsense];
  return game.split ? splitPacket(infoPacket(game), game.split).reverse() : [infoPacket(game)];
}
