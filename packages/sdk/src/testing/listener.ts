import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server, type Socket } from "node:net";
import { authority } from "../endpoints.ts";
import { AgonesError, messageOf } from "../errors.ts";

/** This range is below the ephemeral ports, so the system will not reuse a port while the sidecar is stopped. */
const FREE_PORTS = { min: 15_000, max: 30_000 };
const handedOut = new Set<number>();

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

/** A port that is free now, and that no other local sidecar in this process holds. */
export async function claimPort(host: string): Promise<number> {
  for (let triesLeft = 100; ; triesLeft--) {
    const port = randomInt(FREE_PORTS.min, FREE_PORTS.max);
    if (handedOut.has(port)) continue;
    const trial = new Listener(createServer(), host, port);
    try {
      await trial.open();
    } catch (error) {
      if (triesLeft > 0 && Object((error as Error).cause).code === "EADDRINUSE") continue;
      throw error;
    }
    handedOut.add(port);
    await trial.close();
    return port;
  }
}

export function releasePort(port: number): void {
  handedOut.delete(port);
}
