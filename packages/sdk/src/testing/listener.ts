import { once } from "node:events";
import type { Server, Socket } from "node:net";
import { authority } from "../endpoints.ts";
import { AgonesError, messageOf } from "../errors.ts";

/** A server on a fixed port that can be closed and opened again. */
export class Listener {
  readonly #server: Server;
  readonly #address: { host: string; port: number };
  readonly #sockets = new Set<Socket>();

  constructor(server: Server, host: string, port: number) {
    this.#server = server;
    this.#address = { host, port };
    server.on("connection", (socket) => {
      this.#sockets.add(socket);
      socket.on("close", () => this.#sockets.delete(socket));
    });
  }

  async open(): Promise<void> {
    if (this.#server.listening) return;
    try {
      await once(this.#server.listen(this.#address), "listening");
    } catch (cause) {
      const message = `The local sidecar cannot listen on ${authority(this.#address)} (${messageOf(cause)}).`;
      throw new AgonesError("UNAVAILABLE", `${message} Free that port or choose another.`, { cause });
    }
  }

  cutConnections(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.cutConnections();
    await closed;
  }
}
