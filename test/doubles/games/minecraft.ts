import { createServer, type Socket } from "node:net";
import { type Game, type GameOptions, startGame } from "./game.ts";
import { listenOn } from "./tcp.ts";

export interface MinecraftSettings {
  /** Replaces the whole status. */
  status?: unknown;
  /** The length of the icon, which makes up most of a real status. Default: 0. */
  iconBytes: number;
  /** Hangs up unless a connection starts with a version 1 PROXY header, as HAProxy's `accept-proxy` does. */
  proxyProtocol?: boolean | undefined;
}

export type MinecraftGame = Game & MinecraftSettings;

function prefixed(bytes: Buffer): Buffer {
  const groups = bytes.length.toString(2).match(/.{1,7}(?=(.{7})*$)/g) ?? [];
  const varInt = groups.map((bits, index) => Number.parseInt(bits, 2) + (index === 0 ? 0 : 128)).reverse();
  return Buffer.concat([Buffer.from(varInt), bytes]);
}

/** The status response that carries `status`. */
export function statusPacket(status: unknown): Buffer {
  return prefixed(Buffer.concat([Buffer.of(0), prefixed(Buffer.from(JSON.stringify(status)))]));
}

/** Answers Java Edition's server list ping, and hangs up on a wrong handshake. */
export function startMinecraftGame(
  options: GameOptions & Partial<MinecraftSettings> = {},
): Promise<MinecraftGame> {
  const { status, iconBytes = 0, proxyProtocol } = options;
  return startGame<MinecraftSettings>(options, { status, iconBytes, proxyProtocol }, (game) =>
    listenOn(
      createServer((socket) => serve(socket, game)),
      game,
    ),
  );
}

function serve(socket: Socket, game: MinecraftGame): void {
  let pending = Buffer.alloc(0);
  let greeted = false;
  const { remoteFamily, remoteAddress, localAddress, remotePort, localPort } = socket;
  const header = `PROXY TCP${remoteFamily?.at(-1)} ${remoteAddress} ${localAddress} ${remotePort} ${localPort}\r\n`;
  let awaited = game.proxyProtocol ? header : "";
  socket.on("data", (chunk) => {
    if (!chunk.toString("latin1").startsWith(awaited)) return void socket.destroy();
    pending = Buffer.concat([pending, chunk.subarray(awaited.length)]);
    awaited = "";
    // A client's packets are short enough for a length of one byte.
    while (pending.length > (pending[0] ?? 0)) {
      const packet = pending.subarray(1, 1 + pending.readUInt8(0));
      pending = pending.subarray(1 + packet.length);
      if (greeted) answer(socket, packet, game);
      else if (isStatusHandshake(packet, game.port)) greeted = true;
      else return void socket.destroy();
    }
  });
}

function isStatusHandshake(packet: Buffer, port: number): boolean {
  const addressAt = packet.findIndex((byte, index) => index > 0 && byte < 128) + 1;
  const rest = packet.subarray(addressAt + 1 + (packet[addressAt] ?? 0));
  return packet[0] === 0 && rest.equals(Buffer.of(port >> 8, port & 255, 1));
}

function answer(socket: Socket, packet: Buffer, game: MinecraftGame): void {
  const isPing = packet[0] === 1;
  if (!isPing) game.requests++;
  if (game.behaviour === "hang") return;
  if (game.behaviour === "nonsense") socket.end(game.nonsense);
  else if (isPing) socket.end(prefixed(packet));
  else socket.write(statusPacket(game.status ?? usualStatus(game)));
}

function usualStatus({ players, capacity, iconBytes }: MinecraftGame): object {
  return {
    version: { name: "1.21.1", protocol: 767 },
    players: { max: capacity, online: players },
    description: { text: "A stand-in server" },
    ...(iconBytes > 0 && { favicon: `data:image/png;base64,${"A".repeat(iconBytes)}` }),
  };
}
