import { readFileSync } from "node:fs";
import { basename } from "node:path";

/** Each package's entries and commands, as its package.json names them. Entry `x` is `src/x.ts`. */
export const packages = ["packages/sdk", "packages/init-helpers"].map((folder) => {
  const manifest = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const programs = Object.keys(manifest.bin ?? {});
  return {
    folder,
    version: manifest.version,
    dependencies: Object.keys(manifest.dependencies),
    entries: Object.values(manifest.exports)
      .filter((target) => target.import)
      .map((target) => basename(target.import.default, ".js")),
    commands: programs.filter((name) => !name.endsWith(".sh")),
  };
});
