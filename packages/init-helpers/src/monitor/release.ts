import type { Config } from "../config/load-config.ts";
import type { Session } from "../core/session.ts";
import { withinTimeout } from "../pipeline/clean-up.ts";
import { RELEASE_TIMEOUT_MS, releaseSteps } from "../pipeline/release.ts";
import type { GameServerView } from "./game-server-view.ts";
import type { Prober } from "./prober.ts";

/** The whole clean-up may have just 2 s. */
const LAST_READ_TIMEOUT_MS = 200;

export interface Ending {
  config: Config;
  session: Session;
  /** Undefined if the sidecar never answered. */
  view: GameServerView | undefined;
  /** Gives undefined if the port is not known. */
  openProber(signal: AbortSignal): Promise<Prober | undefined>;
}

/** Runs the clean-up if the GameServer is being deleted, or if one more probe fails. */
export function releaseIfEnded(ending: Ending): Promise<void> {
  const { config, session, view } = ending;
  return withinTimeout("release", { timeoutMs: RELEASE_TIMEOUT_MS }, async (signal) => {
    const reason = await Promise.any([deletion(view), failedProbe(ending, signal)]).catch(() => undefined);
    if (!reason) return session.log.info("nothing is released, since the game may still be running");
    signal.throwIfAborted();
    session.log.info(`releasing, since ${reason}`);
    await releaseSteps({ groups: config.groups, session, gameServer: view?.current, signal });
  });
}

/** Rejects if there is none. */
async function deletion(view: GameServerView | undefined): Promise<string> {
  if (view?.current.deletionTimestamp === 0) await view.refresh(LAST_READ_TIMEOUT_MS);
  if (!view?.current.deletionTimestamp) throw new Error("the GameServer is not being deleted");
  return "the GameServer is being deleted";
}

/** Rejects if there is none. The probe has its full timeout, since a slow game is not a dead one. */
async function failedProbe({ openProber }: Ending, signal: AbortSignal): Promise<string> {
  const reading = await (await openProber(signal))?.read(signal);
  if (!reading || reading.passed) throw new Error("no probe failed");
  return `the game is gone (${reading.problem})`;
}
