// A rehearsal and a real run must never mix their output.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { GameServer } from "#sdk";
import type { Session } from "../core/session.ts";
import { isInCluster } from "../core/sidecar.ts";
import { ENV_FILE } from "../output/env-file.ts";
import { readState, STATE_FILE } from "../output/state-file.ts";
import { configError } from "../support/errors.ts";

const outputFiles = (output: string): string[] => [ENV_FILE, STATE_FILE].map((name) => join(output, name));

function isRehearsalOutput(output: string): boolean {
  try {
    return readState(output)?.rehearsal === true;
  } catch {
    return false;
  }
}

export function assertNoRealOutput({ output }: Session): void {
  if (!outputFiles(output).some(existsSync) || isRehearsalOutput(output)) return;
  throw configError(
    `${output} holds the output of a real run, which release needs in order to give back what that run took. Rehearse with another --output, or run "agones-init release" and then empty the folder`,
  );
}

export function assertNoCluster(gameServer: GameServer, { env }: Session): void {
  if (!isInCluster(gameServer, env)) return;
  throw configError(
    `the GameServer ${gameServer.name} is in a cluster, where a rehearsal would give a real game placeholder passwords. Remove --rehearse, or run it under "agones-init dev"`,
  );
}

/** Steps keep values from an earlier run, such as a random password. A real run must keep none of a rehearsal's. */
export function discardRehearsalOutput({ output, log }: Session): void {
  if (!isRehearsalOutput(output)) return;
  for (const path of outputFiles(output)) rmSync(path, { force: true });
  log.info("removed the output of an earlier rehearsal");
}
