import { cpSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { start } from "../../test/support/commands.ts";
import { repository, temporaryFolder } from "../../test/support/folders.ts";
import { packageManagerEnv, packInto } from "../../test/support/packages.ts";

/**
 * Runs an example's Dockerfile in a temporary folder, which stands in for its WORKDIR. Returns that
 * folder, and the image's user, variables and command.
 */
export async function buildWithoutEngine(example) {
  const env = await packageManagerEnv();
  const context = temporaryFolder();
  cpSync(join(repository, "examples", example), context, {
    recursive: true,
    filter: (path) => !path.endsWith(".tgz"),
  });
  packInto(context, env);

  const image = { root: temporaryFolder(), env: {}, user: "root", entrypoint: [], cmd: [] };
  const shell = async (script, cwd) => {
    const { code, stderr } = await start("sh", ["-ec", script], { cwd, env }).ended;
    if (code !== 0) throw new Error(`${script}: ${stderr}`);
  };
  const instructions = {
    FROM: (base) => expect(base).toMatch(/^node:/),
    WORKDIR: (path) => expect(path).toBe(image.root),
    COPY: (paths) => shell(`cp ${paths.replace(/ \.\/$/, "")} "${image.root}"`, context),
    RUN: (script) => shell(script, image.root),
    ENV(assignment) {
      const [name, value] = assignment.split("=");
      image.env[name] = value.replace("$PATH", `${dirname(process.execPath)}:/usr/bin:/bin`);
    },
    USER: (user) => Object.assign(image, { user }),
    ENTRYPOINT: (list) => Object.assign(image, { entrypoint: JSON.parse(list) }),
    CMD: (list) => Object.assign(image, { cmd: JSON.parse(list) }),
  };
  for (const [, name, rest] of readFileSync(join(context, "Dockerfile"), "utf8").matchAll(
    /^([A-Z]+) (.*)$/gm,
  )) {
    await instructions[name](rest.replaceAll("/app", image.root));
  }
  return { ...image, command: [...image.entrypoint, ...image.cmd] };
}
