import { existsSync, lstatSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startFileServer } from "../../../../test/doubles/file-server.ts";
import { closedAfterTest } from "../../../../test/support/clean-up.ts";
import { AGONES_INIT, start } from "../../../../test/support/commands.ts";
import { until } from "../../../../test/support/until.ts";
import { mods } from "../../src/index.ts";
import { initHarness } from "../harness.ts";

export { checksum } from "../../../../test/doubles/file-server.ts";

/** Every path under `folder`, sorted. */
export function pathsIn(folder) {
  return existsSync(folder) ? readdirSync(folder, { recursive: true }).sort() : [];
}

/** The mods' files under `folder`, as text by path. */
export function contentsOf(folder) {
  const isModFile = (path) => !path.startsWith(".agones-mods") && lstatSync(join(folder, path)).isFile();
  return Object.fromEntries(
    pathsIn(folder)
      .filter(isModFile)
      .map((path) => [path, readFileSync(join(folder, path), "utf8")]),
  );
}

/** Waits until all that a cache has so far is stale, and gives the settings under which it is. */
export async function whenStale(cache) {
  const savedBy = Date.now();
  await until(() => Date.now() > savedBy + 1);
  return { ...cache, refreshAfter: "1ms" };
}

export const modeOf = (...path) => (lstatSync(join(...path)).mode & 0o7777).toString(8);

/** The init harness with a file server. `install` runs the step, by default with no retry, and gives its result. */
export async function modsHarness(files = {}, options = {}) {
  const harness = await initHarness(options);
  const server = closedAfterTest(await startFileServer(files));
  const target = join(harness.output, "mods");
  return {
    ...harness,
    server,
    target,
    cache: { path: join(harness.folder, "cache") },
    url: (name) => `${server.url}/${name}`,
    contents: (to = "mods") => contentsOf(join(harness.output, to)),
    warnings: () => harness.logs.filter(({ level }) => level === "warn").map(({ message }) => message),
    async install(step) {
      await harness.run([mods({ retries: 0, ...step })]);
      return harness.state().steps.mods;
    },
    /** Runs the step through the built command, under a umask that would hide every file from the game. */
    startStep(step, name = "pod") {
      writeFileSync(
        join(harness.folder, `${name}.json`),
        JSON.stringify({ steps: [{ uses: "mods", ...step }] }),
      );
      const args = [process.execPath, AGONES_INIT, "run", "--config", `${name}.json`, "--output", name];
      return start("sh", ["-c", 'umask 077; exec "$@"', "sh", ...args], {
        cwd: harness.folder,
        env: harness.env,
      });
    },
  };
}
