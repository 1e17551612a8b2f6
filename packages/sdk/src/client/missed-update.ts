import type { GameServer } from "../game-server.ts";
import type { Transport } from "../transport/transport.ts";
import { fromWire } from "../wire/game-server.ts";
import { GetGameServer } from "../wire/generated/methods.ts";
import { attempt } from "./attempt.ts";
import type { Scope } from "./scope.ts";

/** The pause before each read. The later ones are for a sidecar that is starved of CPU. */
const PAUSES_MS = [100, 1000, 10_000];
const READ_TIMEOUT_MS = 5000;
/** A read can be ahead of a healthy stream. Wait this long for the stream, so that updates stay in order. */
const STREAM_LAG_MS = 100;

/**
 * The sidecar sends a new stream its first GameServer before it subscribes the stream to updates, so an
 * update in between is never sent. This function finds such an update by polling. The caller ends `scope` at
 * the stream's second message, which proves that the stream is subscribed and up to date.
 */
export async function recoverMissedUpdate(
  transport: Transport,
  scope: Scope,
  first: GameServer,
  publish: (gameServer: GameServer) => void,
): Promise<void> {
  let { resourceVersion } = first;
  for (let reads = 0, answers = 0; answers < PAUSES_MS.length; reads++) {
    await pause(scope, PAUSES_MS[Math.min(reads, PAUSES_MS.length - 1)] as number);
    const read = await readOnce(transport, scope);
    if (!read) continue;
    answers++;
    if (read.resourceVersion === resourceVersion) continue;
    resourceVersion = read.resourceVersion;
    await pause(scope, STREAM_LAG_MS);
    publish(read);
  }
}

/** Reads the GameServer with no retry. Resolves to undefined if that fails. */
export async function readOnce(transport: Transport, scope: Scope): Promise<GameServer | undefined> {
  const limit = scope.child(READ_TIMEOUT_MS);
  const reply = await attempt(transport, limit, GetGameServer, {}).catch(() => undefined);
  limit.end();
  return reply?.object_meta ? fromWire(reply) : undefined;
}

/** The stream decides whether the process stays alive, so this timer does not. */
function pause(scope: Scope, delayMs: number): Promise<void> {
  return scope.wait<void>((resolve) => {
    const timer = setTimeout(resolve, delayMs).unref();
    return () => clearTimeout(timer);
  });
}
