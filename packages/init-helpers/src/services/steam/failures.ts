import { InitError } from "../../support/errors.ts";
import { type Reply, retryAfterMs, statusError } from "../http/index.ts";

export const MANAGE_URL = "https://steamcommunity.com/dev/managegameservers";
export const OWNER_ADVICE = `the key's owner must own the game, have a phone number, and be neither limited, locked nor banned; check at ${MANAGE_URL}`;
export const BANNED = `the key's owner has a banned login token and gets no more; see ${MANAGE_URL}`;

/**
 * `throttled` and `refused`: nothing was changed. `limit`: likewise, and either throttling or a full list.
 * `unclear`: the call may have taken effect. `empty`: a reply that lacks what was asked for.
 */
export type FailureKind = "throttled" | "limit" | "refused" | "unclear" | "empty";

/** Steam answered, and said no. */
export class SteamError extends InitError {
  readonly kind: FailureKind;

  constructor(message: string, kind: FailureKind, waitMs?: number) {
    super(message, { retryable: kind !== "refused" && kind !== "empty", retryAfterMs: waitMs });
    this.kind = kind;
  }
}

const LOCKED = `the key's owner is locked, or has no qualifying phone number; see ${MANAGE_URL}`;
const TROUBLE = ["unclear", "Steam is having trouble"] as const;

/** By Steam's EResult. Any other is a refusal. */
const RESULTS: Record<string, readonly [FailureKind, string]> = {
  2: TROUBLE,
  3: TROUBLE,
  8: ["refused", "Steam refused a parameter; check appId"],
  10: TROUBLE,
  16: TROUBLE,
  17: ["refused", BANNED],
  20: TROUBLE,
  25: ["limit", "Steam is throttling this key"],
  35: TROUBLE,
  55: TROUBLE,
  73: ["refused", LOCKED],
  84: ["throttled", "Steam is throttling this key"],
  102: ["refused", BANNED],
  103: ["refused", LOCKED],
  112: ["refused", "the key's owner is a limited account; a purchase of 5 USD on Steam lifts the limit"],
};

/** What went wrong with a call, by its status and headers alone: HTTP 200 can be a failure too. */
export function failureOf(method: string, reply: Reply): InitError | undefined {
  const { status, headers } = reply;
  const { "x-eresult": result = "1", "x-error_message": said } = headers;
  const fail = (kind: FailureKind, problem: string, code: string): SteamError =>
    new SteamError(
      `${problem} (${method}: ${code}${said ? `, "${said.slice(0, 200)}"` : ""})`,
      kind,
      retryAfterMs(headers["retry-after"]),
    );
  if (status === 429) return fail("throttled", "Steam is throttling this key", "HTTP 429");
  const known = Object.hasOwn(RESULTS, result) ? RESULTS[result] : undefined;
  if (known && (reply.ok || known !== TROUBLE)) return fail(...known, `EResult ${result}`);
  if (status === 401 || status === 403) {
    const problem = "Steam refused the API key; check apiKey against https://steamcommunity.com/dev/apikey";
    return fail("refused", problem, `HTTP ${status}`);
  }
  if (!reply.ok) return statusError(reply, status === 404 ? "check apiUrl" : undefined);
  return result === "1" ? undefined : fail("refused", `Steam refused; ${OWNER_ADVICE}`, `EResult ${result}`);
}
