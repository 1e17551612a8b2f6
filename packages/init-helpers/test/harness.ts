import { readFileSync } from "node:fs";
import { join } from "node:path";
import { startLocalSidecar } from "#sdk/testing";
import { closedAfterTest } from "../../../test/support/clean-up.ts";
import { startInit } from "../../../test/support/commands.ts";
import { temporaryFolder } from "../../../test/support/folders.ts";
import { runInit } from "../src/index.ts";

/**
 * A local sidecar and a folder holding `files`, with ways to run steps against them. `run` goes through
 * the library and collects `logs`; `start` and `command` go through the built command, inside the folder.
 */
export async function initHarness({ files, env: extraEnv, ...sidecarOptions } = {}) {
  const sidecar = closedAfterTest(await startLocalSidecar({ writeDelayMs: 5, ...sidecarOptions }));
  const folder = temporaryFolder(files);
  const output = join(folder, "out");
  const env = { ...sidecar.env, ...extraEnv };
  const logs = [];
  const start = (args, options) =>
    startInit(args, { cwd: folder, ...options, env: { ...env, ...options?.env } });
  const read = (name) => readFileSync(join(output, name), "utf8");
  return {
    sidecar,
    folder,
    output,
    env,
    logs,
    read,
    state: () => JSON.parse(read("agones.json")),
    run: (steps, options) => runInit({ steps, output, env, log: (entry) => logs.push(entry), ...options }),
    start,
    command: (args, options) => start(args, options).ended,
  };
}
