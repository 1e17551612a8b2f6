import type { Endpoint } from "../endpoints.ts";
import { AgonesError, type AgonesErrorCode, ERROR_CODES, messageOf } from "../errors.ts";

/** The sidecar's own words, kept as the cause of the error made from them. */
export interface SidecarStatus {
  code: number;
  details: string;
}

/**
 * The sidecar reports most refusals as UNKNOWN, worded one way in a cluster and another in local mode.
 * Each pattern is anchored, because the rest of a message holds users' names and values.
 */
const REFUSALS: [pattern: RegExp, code: AgonesErrorCode, advice?: string][] = [
  [/^(counter not found|list not found|not found)[.:]/, "NOT_FOUND"],
  [/^could not retrieve GameServer .* not found$/, "NOT_FOUND"],
  [/^(out of range|players are already at capacity)/i, "OUT_OF_RANGE"],
  [/^already exists/, "ALREADY_EXISTS"],
  [/^invalid argument/, "INVALID_ARGUMENT"],
  [/^\w+ not enabled$/, "FAILED_PRECONDITION", "Turn that feature gate on in Agones"],
  [
    /^no players for list$/,
    "FAILED_PRECONDITION",
    'In local mode, Agones takes the largest capacity from the list "players". Add that list to the GameServer',
  ],
  [
    /^(no gameservers for fleet|failed to (get|list) GameServer)/,
    "PERMISSION_DENIED",
    "This is a fault in Agones 1.55 and later: before it changes a list's capacity, the sidecar makes a " +
      "lookup that fails under its stock role. Set the capacity in the manifest or in the allocation",
  ],
];

/** Statuses that say nothing about whether the sidecar acted. */
const INCONCLUSIVE: AgonesErrorCode[] = ["UNAVAILABLE", "DEADLINE_EXCEEDED", "INTERNAL"];

export function statusError(status: SidecarStatus): AgonesError {
  const reported = ERROR_CODES[status.code - 1] ?? "UNKNOWN";
  const refusal =
    reported === "UNKNOWN" ? REFUSALS.find(([pattern]) => pattern.test(status.details)) : undefined;
  // A sidecar cancels calls only when it is going down.
  const code = reported === "CANCELLED" ? "UNAVAILABLE" : (refusal?.[1] ?? reported);
  const message = refusal?.[2] ? `${status.details}. ${refusal[2]}` : status.details;
  return new AgonesError(code, message, { cause: status, outcomeUnknown: INCONCLUSIVE.includes(code) });
}

export function connectionError(cause: unknown, sent: boolean): AgonesError {
  const what = sent ? "lost the connection to the sidecar" : "cannot reach the sidecar";
  return new AgonesError("UNAVAILABLE", `${what} (${messageOf(cause)})`, { cause, outcomeUnknown: sent });
}

export function streamEnded(): AgonesError {
  return new AgonesError("UNAVAILABLE", "the sidecar ended the stream");
}

export function unreadableReply(cause: unknown): AgonesError {
  const message = `the reply is not one that an Agones sidecar gives (${messageOf(cause)})`;
  return new AgonesError("INTERNAL", message, { cause, outcomeUnknown: true });
}

export function loadError({ transport }: Endpoint, cause: unknown): AgonesError {
  const message = `cannot load the ${transport} transport (${messageOf(cause)}). Reinstall the SDK's dependencies`;
  return new AgonesError("INTERNAL", message, { cause });
}
