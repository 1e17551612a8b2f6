import { cpSync } from "node:fs";
import { join } from "node:path";
import { runNode } from "./measure.ts";

const repository = join(import.meta.dirname, "../..");

/** Copies the built commands into `folder`, and writes their code cache as the Dockerfile does. Gives `agones-init`. */
export async function commandAsInImage(folder: string): Promise<string> {
  cpSync(join(repository, "packages/init-helpers/dist/bin"), join(folder, "bin"), { recursive: true });
  const command = join(folder, "bin/agones-init.cjs");
  const config = join(repository, "scripts/build/warm-up.yaml");
  const rehearse = [command, "run", "--rehearse", "--config", config, "--output", join(folder, "warm-up")];
  const writingCache = ["env", "AGONES_INIT_WRITE_CODE_CACHE=1", process.execPath, ...rehearse];
  await runNode([command, "dev", "--", ...writingCache], { PATH: "/usr/bin:/bin" });
  return command;
}
