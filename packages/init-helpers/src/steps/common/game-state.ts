// What the counters and lists steps share.
import type { GameServer, Int64 } from "#sdk";
import type { StepContext } from "../../core/contexts.ts";
import type { Template } from "../../options/values.ts";
import { InitError, interrupted, messageOf } from "../../support/errors.ts";
import { isSidecarOutage } from "../../support/retry.ts";
import { suggest } from "../../support/suggest.ts";

/** Ten of the sidecar's flushes. After that the write counts as lost, and the step is retried. */
const CONFIRM_TIMEOUT_MS = 5000;
const MAX_INT64 = 2n ** 63n - 1n;

type Kind = "counters" | "lists";

function toAmount(text: string): bigint | undefined {
  return /^\s*\d{1,19}\s*$/.test(text) && BigInt(text) <= MAX_INT64 ? BigInt(text) : undefined;
}

function amountProblem(text: string): string {
  return `expected a whole number from 0 to ${MAX_INT64}, found ${JSON.stringify(text)}`;
}

/** Refuses, before the wait, a count or capacity that is plain text and no number. */
export function checkAmount(amount: Template | undefined): void {
  if (amount?.isLiteral && toAmount(amount.source) === undefined)
    throw amount.origin.error(amountProblem(amount.source));
}

export async function renderAmount(
  amount: Template | undefined,
  { render }: StepContext,
): Promise<bigint | undefined> {
  if (amount === undefined) return undefined;
  const text = await render(amount);
  const value = toAmount(text);
  if (value === undefined) throw new InitError(`${amount.origin}: ${amountProblem(text)}`);
  return value;
}

/** Whether `shown` is what was asked for, if anything was. */
export function matches(wanted: bigint | undefined, shown: Int64 | undefined): boolean {
  return wanted === undefined || (shown !== undefined && BigInt(shown) === wanted);
}

/** The fix for what only the manifest can change. */
export function manifestFix(kind: Kind, name: string, capacity: bigint | number): string {
  const key = /^[A-Za-z][\w-]*$/.test(name) ? name : JSON.stringify(name);
  const yaml = `spec:\n  ${kind}:\n    ${key}:\n      capacity: ${capacity}`;
  return `Put this in the GameServer (in a Fleet, under spec.template):\n${yaml}`;
}

/** Agones cannot add a counter or list to a running GameServer. */
export function undeclared(
  kind: Kind,
  name: string,
  capacity: bigint | undefined,
  gameServer: GameServer,
): InitError {
  const hint = suggest(name, Object.keys(gameServer[kind]));
  const problem = `the GameServer declares no ${kind.slice(0, -1)} "${name}" (${hint})`;
  return new InitError(`${problem}. ${manifestFix(kind, name, capacity ?? 1000)}`);
}

/**
 * Runs writes that are safe to repeat, then waits until the GameServer shows them. Only that proves them
 * stored: the sidecar's own reads include what it may yet lose.
 */
export async function writeAndConfirm(
  { sdk, signal }: StepContext,
  write: () => Promise<unknown>,
  isShown: (gameServer: GameServer) => boolean,
): Promise<GameServer> {
  try {
    await write();
    // Agones' local mode sends no watch event for these changes.
    const current = await sdk.getGameServer({ signal });
    return isShown(current) ? current : await sdk.waitFor(isShown, { timeoutMs: CONFIRM_TIMEOUT_MS, signal });
  } catch (cause) {
    if (signal.aborted) throw interrupted("the GameServer does not show the change yet", signal);
    if (!isSidecarOutage(cause)) throw cause;
    throw new InitError(`the GameServer does not show the change: ${messageOf(cause)}`, {
      retryable: true,
      cause,
    });
  }
}
