import type { BaseContext, TemplateScope } from "../../core/contexts.ts";
import type { HostPort } from "./host-port.ts";
import type { Options } from "./options.ts";
import type { Owner } from "./owner.ts";

/** `reap` has no GameServer, and so no scope. */
export type ProviderContext = BaseContext & Partial<Pick<TemplateScope, "env">>;

/** One server's record in a proxy. */
export interface Entry {
  /** What the proxy calls it. */
  key: string;
  /** The text that holds its owner's mark, if it has one. */
  marked: string;
  /** Where it leads, as `HostPort.address`. */
  origin?: string | undefined;
  token?: string | undefined;
  /** As the proxy gave it. */
  data?: unknown;
}

/** What one GameServer may do. Entries that it cannot find are not its own. */
export interface Claim {
  /** Whether the entry's key holds the mark. If not, it holds only the GameServer's name. */
  marked: boolean;
  /** For a proxy that cannot be read, the entry as the config describes it. */
  presumed?: Entry | undefined;
  /** Gives `presumed` where there is one. */
  find(): Promise<Entry[]>;
  /** Whether the entry is what `register` would make now. */
  fits(entry: Entry, origin: HostPort): boolean;
  /** May resolve to the proxy's reply. */
  register(origin: HostPort, scope: TemplateScope): Promise<unknown>;
}

/** Every entry of a proxy, for `reap`. */
export interface Inventory {
  list(): Promise<Entry[]>;
  remove(entry: Entry): Promise<void>;
  /** Whether the entry is still its owner's. Absent where a key cannot pass to another server. */
  isUnchanged?(entry: Entry): Promise<boolean>;
}

export interface Provider {
  /** Whether registering again replaces the entry instead of adding one. */
  idempotent: boolean;
  claim(owner: Owner): Promise<Claim>;
  /** Absent if the config gives no way to. An entry that is gone already is no error. */
  remove: ((entry: Entry) => Promise<void>) | undefined;
  /** Or the line with which `reap` says why it removes nothing. */
  inventory: Inventory | string;
}

/** Nothing is contacted. */
export async function openProvider(options: Options, context: ProviderContext): Promise<Provider> {
  switch (options.provider) {
    case "quilkin-annotation":
      return (await import("./quilkin-annotation.ts")).quilkinAnnotation(options, context);
    case "quilkin-http":
      return (await import("./quilkin-http.ts")).quilkinHttp(options, context);
    case "http":
      return (await import("./http/provider.ts")).templatedHttp(options, context);
  }
}
