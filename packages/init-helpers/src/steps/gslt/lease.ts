import type { BaseContext } from "../../core/contexts.ts";
import { type HttpContext, HttpError } from "../../services/http/index.ts";
import { type Account, MAX_ACCOUNTS, type SteamAccounts } from "../../services/steam/accounts.ts";
import { BANNED, MANAGE_URL, SteamError } from "../../services/steam/failures.ts";
import { InitError, messageOf } from "../../support/errors.ts";

export type LeaseContext = HttpContext & Pick<BaseContext, "log" | "markSecret">;

/** One GameServer's account through one run. It remembers, between attempts, what Steam may be holding. */
export class Lease {
  readonly #steam: SteamAccounts;
  readonly #appId: number;
  readonly #memo: string;
  /** The accounts that are known to be ours, by id. */
  readonly #held = new Set<string>();
  /** Whether Steam may hold one of ours that we have not seen. */
  #inDoubt = false;
  /** How many accounts the last list had, while it is still true that none of them is ours. */
  #othersCount: number | undefined;

  constructor(steam: SteamAccounts, appId: number, memo: string) {
    this.#steam = steam;
    this.#appId = appId;
    this.#memo = memo;
  }

  /** One attempt; call it again after a retryable error. Of duplicates, one with a token `inUse` is kept. */
  async acquire(context: LeaseContext, inUse: (token: string) => boolean = () => false): Promise<Account> {
    if (this.#othersCount === undefined) {
      const { ours, banned, total } = await this.#list(context);
      if (banned) throw new InitError(BANNED);
      const adopted = ours.find(({ token }) => inUse(token)) ?? ours[0];
      if (adopted) return this.#adopt(context, adopted);
      this.#othersCount = total;
    }
    const account = await this.#create(context);
    context.log.info(`created Steam account ${account.steamId}`);
    if (!this.#inDoubt) return account;
    const listed = await this.#list(context).catch((error: unknown) => warnOfDuplicate(context, error));
    const [first = account] = listed?.ours ?? [];
    if (first.steamId !== account.steamId) return this.#adopt(context, first);
    await this.#deleteDuplicates(context, account);
    return account;
  }

  /** Deletes what this run made or adopted. Resolves to false if a create may still be on its way. */
  async undo(context: LeaseContext): Promise<boolean> {
    if (this.#inDoubt && (await this.#list(context)).ours.length > 0) this.#inDoubt = false;
    for (const steamId of this.#held) await this.#delete(context, steamId);
    return !this.#inDoubt;
  }

  /** `ours` is in order of id. Every run keeps the first, so none adopts what a killed run's delete may yet hit. */
  async #list(context: LeaseContext): Promise<{ ours: Account[]; banned: boolean; total: number }> {
    const { accounts, banned, certain } = await this.#steam.list(context);
    const ours = accounts.filter(({ memo, appId }) => memo === this.#memo && appId === this.#appId);
    ours.sort((a, b) => Number(BigInt(a.steamId) - BigInt(b.steamId)));
    for (const account of ours) this.#hold(context, account);
    this.#inDoubt ||= !certain;
    return { ours, banned, total: accounts.length };
  }

  async #adopt(context: LeaseContext, account: Account): Promise<Account> {
    let { token } = account;
    if (account.expired) {
      token = await this.#steam.resetToken(context, account.steamId);
      context.markSecret(token);
    }
    context.log.info(
      `adopted Steam account ${account.steamId}${account.expired ? ", with a new token" : ""}`,
    );
    await this.#deleteDuplicates(context, account);
    return { ...account, token, expired: false };
  }

  async #create(context: LeaseContext): Promise<Account> {
    const others = this.#othersCount ?? 0;
    const wasInDoubt = this.#inDoubt;
    // Set before the call, since an abort does not wait for its outcome.
    this.#inDoubt = true;
    this.#othersCount = undefined;
    try {
      const account = await this.#steam.create(context, this.#appId, this.#memo);
      this.#hold(context, account);
      this.#inDoubt = wasInDoubt;
      return account;
    } catch (error) {
      if (error instanceof HttpError && !error.outcomeUnknown) this.#inDoubt = wasInDoubt;
      if (!(error instanceof SteamError)) throw error;
      if (error.kind !== "unclear" && error.kind !== "empty") this.#inDoubt = wasInDoubt;
      // Another list would only add to the throttling.
      if (error.kind === "throttled" && !wasInDoubt) this.#othersCount = others;
      if (error.kind === "throttled" || others < MAX_ACCOUNTS) throw error;
      throw new InitError(
        `the key's owner has ${others} accounts, and Steam allows ${MAX_ACCOUNTS}; run "agones-init reap", or delete unused ones at ${MANAGE_URL}`,
      );
    }
  }

  async #deleteDuplicates(context: LeaseContext, kept: Account): Promise<void> {
    try {
      for (const steamId of this.#held) {
        if (steamId === kept.steamId) continue;
        await this.#delete(context, steamId);
        context.log.info(`deleted Steam account ${steamId}, a duplicate`);
      }
    } catch (error) {
      warnOfDuplicate(context, error);
    }
  }

  #hold(context: LeaseContext, { steamId, token }: Account): void {
    context.markSecret(token);
    this.#held.add(steamId);
  }

  async #delete(context: LeaseContext, steamId: string): Promise<void> {
    await this.#steam.delete(context, steamId);
    this.#held.delete(steamId);
  }
}

/** No reason to fail: a duplicate's token is given to nobody, and it is reaped with its GameServer. */
function warnOfDuplicate({ signal, log }: LeaseContext, error: unknown): undefined {
  signal.throwIfAborted();
  log.warn(`a duplicate account may be left until this GameServer ends: ${messageOf(error)}`);
}
