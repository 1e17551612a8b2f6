import { readdirSync, readFileSync } from "node:fs";

/** The licence of every package that an esbuild run copied code from. */
export function licenceNotices(metafile) {
  const folders = Object.keys(metafile.inputs).flatMap(
    (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
  );
  const notices = [...new Set(folders)].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const texts = readdirSync(folder)
      .filter((file) => /^(licen[cs]e|notice)/i.test(file))
      .map((file) => readFileSync(`${folder}/${file}`, "utf8"));
    return [`== ${name} ${version} (${license})`, ...texts].join("\n\n");
  });
  return ["The files in this folder include code from the packages below.", ...notices].join("\n\n");
}
