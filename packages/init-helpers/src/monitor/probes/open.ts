import { isIP } from "node:net";
import { Secret, type Template } from "../../config/values.ts";
import type { Scope, Tools } from "../../pipeline/session.ts";
import type { ProbeOptions } from "../options.ts";
import type { Probe } from "./probe.ts";

type Context = Pick<Scope, "render"> & Pick<Tools, "secret">;

/** Loads only the code of the type in use. */
export async function openProbe(options: ProbeOptions, { render, secret }: Context): Promise<Probe> {
  switch (options.type) {
    case "tcp":
      return (await import("./tcp.ts")).tcpProbe;
    case "minecraft":
      return (await import("./minecraft.ts")).minecraftProbe;
    case "a2s":
      return (await import("./a2s.ts")).a2sProbe(options.countBots);
    case "http": {
      const headers = new Map<string, string>();
      for (const [name, value] of options.headers) {
        headers.set(name, value instanceof Secret ? secret(value) : await render(value));
      }
      return (await import("./http.ts")).httpProbe(options.scheme, options.path, Object.fromEntries(headers));
    }
  }
}

/** `written` is the template that `text` came from. */
export function checkHost(text: string, written: Template): string {
  const host = text.trim().replace(/^\[(.*)\]$/, "$1");
  if (isIP(host) || /^[a-z0-9][a-z0-9.-]{0,252}$/i.test(host)) return host;
  throw written.origin.error(`"${text}" is no IP address or host name; give it with no scheme or port`);
}
