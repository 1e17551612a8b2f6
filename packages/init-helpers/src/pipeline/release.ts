import type { GameServer } from "#sdk";
import { isMapping } from "../config/fields.ts";
import type { Config } from "../config/load-config.ts";
import { type InitState, readState, STATE_FILE } from "../output/state-file.ts";
import type { ReleaseContext } from "../steps/definition.ts";
import { InitError, messageOf } from "../support/errors.ts";
import { stepsWith, throwFailures, tryHook } from "./clean-up-hooks.ts";
import type { Session } from "./session.ts";

export interface ReleaseOptions {
  config: Config;
  session: Session;
  /** As the sidecar last gave it. Without it, `agones.json` says which GameServer this is. */
  gameServer?: GameServer | undefined;
  /** Carries the deadline. */
  signal: AbortSignal;
}

/**
 * Gives back what the config's steps took, side by side and with no call to the sidecar.
 * One step's failure does not stop the others; this rejects when all have ended.
 */
export async function releaseSteps({
  config,
  session,
  gameServer: known,
  signal,
}: ReleaseOptions): Promise<void> {
  const steps = stepsWith("release", config);
  if (steps.length === 0) return session.log.info("no step of this config has anything to release");
  const state = known ? stateOf(known, session) : readState(session.output);
  const gameServer = known ?? state?.gameServer;
  if (!gameServer) {
    throw new InitError(
      `cannot tell which GameServer this is: the sidecar does not answer, and ${session.output} has no ${STATE_FILE}; check --output, or leave the clean-up to reap`,
    );
  }
  const results = state?.steps ?? {};
  const scope = session.scope(gameServer, results);
  const outcomes = steps.map((step) => {
    const recorded = Object.hasOwn(results, step.name) ? results[step.name] : undefined;
    const context: ReleaseContext = {
      ...session.tools(step.name, signal),
      ...scope,
      result: isMapping(recorded) ? recorded : undefined,
      confirmed: known !== undefined,
    };
    return tryHook(step, context, () => step.definition.release?.(step.options, context));
  });
  throwFailures(await Promise.all(outcomes), signal);
}

/** What `run` left for this GameServer. Since that is known, a damaged or foreign file only costs the results. */
function stateOf({ uid }: GameServer, { output, log }: Session): InitState | undefined {
  try {
    const state = readState(output);
    if (!state || state.gameServer.uid === uid) return state;
    log.warn(`${STATE_FILE} names another GameServer, and is ignored`);
  } catch (error) {
    log.warn(`${STATE_FILE} is ignored: ${messageOf(error)}`);
  }
  return undefined;
}
