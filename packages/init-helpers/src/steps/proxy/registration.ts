import type { StepContext } from "../../core/contexts.ts";
import { HttpError } from "../../services/http/index.ts";
import { InitError, messageOf } from "../../support/errors.ts";
import { isRetryable, retry } from "../../support/retry.ts";
import type { HostPort } from "./host-port.ts";
import type { Options } from "./options.ts";
import type { Owner } from "./owner.ts";
import { type Claim, type Entry, openProvider, type Provider } from "./provider.ts";
import { removeOwn } from "./removal.ts";

const UNDO_RETRIES = 3;

/** One run's dealings with the proxy. It outlives an attempt, so that the next knows what was sent. */
export class Registration {
  readonly #options: Options;
  #undoable = false;
  /** Whether the proxy has said that it made the entry. */
  #accepted = false;
  #mayExist = false;
  #reply: unknown;

  constructor(options: Options) {
    this.#options = options;
  }

  /** Leaves exactly one entry of this GameServer in the proxy, leading to `origin`. */
  async ensure(owner: Owner, origin: HostPort, context: StepContext): Promise<Entry> {
    const provider = await openProvider(this.#options, context);
    const claim = await provider.claim(owner);
    if (!this.#undoable) context.onUndo((signal) => this.#undo(owner, origin, { ...context, signal }));
    this.#undoable = true;
    if (claim.presumed) {
      if (!provider.idempotent) await clearUnseen(provider, claim.presumed, context);
      await this.#register(provider, claim, origin, context);
      return { ...claim.presumed, data: this.#reply };
    }

    const fits = (entry: Entry): boolean => claim.fits(entry, origin);
    let entries = await claim.find();
    if (entries.some(fits)) context.log.info("adopted the entry that this GameServer has");
    else if (provider.idempotent || !this.#accepted) {
      for (const stale of entries)
        context.log.warn(`replacing ${stale.key}, which leads to ${stale.origin ?? "no address"}`);
      // The proxy may refuse a second entry under one key.
      if (!provider.idempotent) await removeAll(provider, entries);
      await this.#register(provider, claim, origin, context);
      entries = await claim.find();
    }
    let kept = entries.find(fits);
    if (kept) this.#mayExist = true;
    if (kept && entries.length > 1) {
      await removeAll(provider, entries.toSpliced(entries.indexOf(kept), 1));
      context.log.warn(`removed ${entries.length - 1} more of this GameServer's entries`);
      // A removal by key takes them all.
      this.#accepted = false;
      kept = (await claim.find()).find(fits);
    }
    if (kept) return kept;
    const shown = entries[0]
      ? `shows it as leading to ${entries[0].origin ?? "no address"}`
      : "does not show it";
    const advice = this.#options.provider === "http" ? "; check keyField and originField" : "";
    throw new InitError(`the proxy accepted the entry for ${origin.address}, but ${shown}${advice}`, {
      retryable: true,
    });
  }

  async #register(provider: Provider, claim: Claim, origin: HostPort, context: StepContext): Promise<void> {
    const mayHaveExisted = this.#mayExist;
    // Set first, since an abort leaves the outcome unknown too.
    this.#mayExist = true;
    try {
      this.#reply = await claim.register(origin, context);
      this.#accepted = true;
    } catch (error) {
      const outcomeUnknown = error instanceof HttpError && error.outcomeUnknown;
      if (!outcomeUnknown && !context.signal.aborted) this.#mayExist = mayHaveExisted;
      if (!outcomeUnknown || provider.idempotent) throw error;
      const next = claim.presumed
        ? "it is not sent again; add find or list, or set register.idempotent if a repeat is harmless"
        : "it is looked up before any repeat";
      throw new InitError(`${error.message}. The entry may exist all the same, so ${next}`, {
        retryable: error.transient && !claim.presumed,
        retryAfterMs: error.retryAfterMs,
      });
    }
  }

  async #undo(owner: Owner, origin: HostPort, context: StepContext): Promise<void> {
    if (!this.#mayExist) return;
    const provider = await openProvider(this.#options, context);
    const claim = await provider.claim(owner);
    if (claim.presumed) claim.presumed.data = this.#reply;
    await retry(() => removeOwn(provider, claim, origin.address), { ...context, retries: UNDO_RETRIES });
  }
}

/** A proxy that cannot be read may hold an earlier run's entry. Mostly it does not, and may say so in any way. */
async function clearUnseen({ remove }: Provider, entry: Entry, { signal, log }: StepContext): Promise<void> {
  await remove?.(entry).catch((error: unknown) => {
    if (signal.aborted || isRetryable(error)) throw error;
    log.info(`no earlier entry was removed: ${messageOf(error)}`);
  });
}

async function removeAll({ remove }: Provider, entries: Entry[]): Promise<void> {
  for (const entry of entries) {
    if (!remove) {
      throw new InitError(`the entry ${entry.key} is stale or a duplicate; add remove, or delete it by hand`);
    }
    await remove(entry);
  }
}
