import { createHash } from "node:crypto";
import { type Handler, type HttpDouble, startHttpServer } from "./http-server.ts";

export interface ServedFile {
  content: string | Uint8Array;
  /** Drops the connection after this many bytes of the body: one number for each request in turn. */
  cuts?: number[];
  /** Sends this many bytes of the next reply, and then nothing. */
  stallAfter?: number;
  /** Sends the whole file whatever the request asks for. */
  ignoreRange?: boolean;
  /** Sends no ETag. */
  noValidator?: boolean;
  /** Sent with each reply that has content. */
  headers?: Record<string, string>;
}

/** By path, with no leading slash. A function answers for itself. */
export type Files = Record<string, string | Uint8Array | ServedFile | Handler>;

export interface FileServer extends HttpDouble {
  /** Can be changed while it runs. */
  files: Files;
}

export function checksum(content: string | Uint8Array, algorithm = "sha256"): string {
  return createHash(algorithm).update(content).digest("hex");
}

/** Serves files as a CDN does, with ranges and ETags. */
export async function startFileServer(files: Files = {}): Promise<FileServer> {
  const server = await startHttpServer((request, response) => {
    const name = decodeURIComponent(request.path.slice(1));
    const entry = Object.hasOwn(files, name) ? files[name] : undefined;
    if (entry === undefined) return { status: 404 };
    if (typeof entry === "function") return entry(request, response);
    const file: ServedFile =
      typeof entry === "string" || ArrayBuffer.isView(entry) ? { content: entry } : entry;
    const content = Buffer.from(file.content);
    const etag = `"${checksum(content).slice(0, 16)}"`;
    const { range = "", "if-range": ifRange = etag, "if-none-match": known } = request.headers;
    if (known === etag) return { status: 304 };
    const start = file.ignoreRange || ifRange !== etag ? 0 : Number(/^bytes=(\d+)-$/.exec(range)?.[1] ?? 0);
    if (start > 0 && start >= content.length) return { status: 416 };
    const body = content.subarray(start);
    response.writeHead(start > 0 ? 206 : 200, {
      ...file.headers,
      "content-length": body.length,
      ...(!file.noValidator && { etag }),
      ...(start > 0 && { "content-range": `bytes ${start}-${content.length - 1}/${content.length}` }),
    });
    const [cut, stall] = [file.cuts?.shift(), file.stallAfter];
    file.stallAfter = undefined;
    if (cut !== undefined) response.write(body.subarray(0, cut), () => response.socket?.end());
    else if (stall !== undefined) response.write(body.subarray(0, stall));
    else response.end(body);
    return undefined;
  });
  return { ...server, files };
}
