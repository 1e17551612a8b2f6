const SOURCE_INFO = 0x49;
const GOLDSRC_INFO = 0x6d;
const THE_SHIP_APP_ID = 2400;

/** The flags of the optional fields, in the order that the fields appear. */
const EXTRA = { port: 0x80, steamId: 0x10, sourceTv: 0x40, keywords: 0x20, gameId: 0x01 };

export interface ServerInfo {
  players: number;
  capacity: number;
  bots: number;
  /** The Steam app ID. This and the fields after it are absent if the reply does not have them. */
  appId?: number;
  version?: string;
  keywords?: string;
}

/** Reads the reply to A2S_INFO, starting at its type byte. */
export function readInfo(message: Buffer): ServerInfo {
  const reader = new Reader(message);
  const type = reader.byte();
  if (type === GOLDSRC_INFO) return readGoldSrcInfo(reader);
  if (type !== SOURCE_INFO)
    throw new Error(`the reply is not an A2S_INFO response: its type is 0x${type.toString(16)}`);
  reader.bytes(1); // protocol
  reader.skipStrings(4); // name, map, folder, game
  const appId = reader.bytes(2).readUInt16LE();
  const info = { appId, players: reader.byte(), capacity: reader.byte(), bots: reader.byte() };
  reader.bytes(4); // server type, system, password, VAC
  try {
    readExtras(reader, info);
  } catch {
    // Games differ in what they put after the counts, so failing to read the rest is not an error.
  }
  return info;
}

function readGoldSrcInfo(reader: Reader): ServerInfo {
  reader.skipStrings(5); // address, name, map, folder, game
  const [players, capacity] = [reader.byte(), reader.byte()];
  reader.bytes(4); // protocol, server type, system, password
  // Some mods leave their details out.
  if (reader.byte() === 1 && reader.remaining > 2) {
    reader.skipStrings(2); // a mod's links
    reader.bytes(11); // its version, size and kind
  }
  reader.bytes(1); // VAC
  return { players, capacity, bots: reader.byte() };
}

/** Adds the fields after the counts to `info`, as far as they can be read. */
function readExtras(reader: Reader, info: ServerInfo): void {
  if (info.appId === THE_SHIP_APP_ID) reader.bytes(3); // mode, witnesses, duration
  info.version = reader.string().toString();
  const flags = reader.byte();
  if (flags & EXTRA.port) reader.bytes(2);
  if (flags & EXTRA.steamId) reader.bytes(8);
  if (flags & EXTRA.sourceTv) {
    reader.bytes(2);
    reader.skipStrings(1);
  }
  if (flags & EXTRA.keywords) info.keywords = reader.string().toString();
  // The game ID starts with the whole app ID. The earlier field has room for only 16 bits.
  if (flags & EXTRA.gameId) info.appId = reader.bytes(8).readUIntLE(0, 3);
}

class Reader {
  readonly #message: Buffer;
  #offset = 0;

  constructor(message: Buffer) {
    this.#message = message;
  }

  get remaining(): number {
    return this.#message.length - this.#offset;
  }

  bytes(length: number): Buffer {
    if (length > this.remaining) throw new Error("the reply is truncated");
    this.#offset += length;
    return this.#message.subarray(this.#offset - length, this.#offset);
  }

  byte(): number {
    return this.bytes(1).readUInt8(0);
  }

  string(): Buffer {
    const end = this.#message.indexOf(0, this.#offset);
    return this.bytes((end < 0 ? this.#message.length : end) + 1 - this.#offset).subarray(0, -1);
  }

  skipStrings(count: number): void {
    for (let done = 0; done < count; done++) this.string();
  }
}
