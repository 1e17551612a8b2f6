import { isIP } from "node:net";
import type { ProbeOptions } from "../config/monitor-options.ts";
import type { BaseContext, TemplateScope } from "../core/contexts.ts";
import { type Located, Secret } from "../options/values.ts";
import type { Probe } from "./probe.ts";

type Context = Pick<TemplateScope, "render"> & Pick<BaseContext, "secret">;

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
        headers.set(name, checkHeader(value instanceof Secret ? secret(value) : await render(value), value));
      }
      return (await import("./http.ts")).httpProbe(options.scheme, options.path, Object.fromEntries(headers));
    }
  }
}

/** `written` is the option that `text` came from. */
export function checkHost(text: string, written: Located): string {
  const host = text.trim().replace(/^\[(.*)\]$/, "$1");
  if (isIP(host) || /^[a-z0-9][a-z0-9.-]{0,252}$/i.test(host)) return host;
  throw written.origin.error(`"${text}" is no IP address or host name; give it with no scheme or port`);
}

/** The error does not repeat `text`, which may be a secret. */
export function checkHeader(text: string, written: Located): string {
  if (/^[\t\x20-\x7e]*$/.test(text)) return text;
  throw written.origin.error(
    "a header's value cannot hold a line break, or anything else but printable ASCII",
  );
}
