// Writes both packages' tarballs to the folder given, by default the current one.
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { packages } from "./build/packages.mjs";

const destination = resolve(process.env.INIT_CWD ?? ".", process.argv[2] ?? ".");
mkdirSync(destination, { recursive: true });
for (const { folder } of packages) {
  const args = ["pack", "--silent", "--pack-destination", destination];
  execFileSync("npm", args, { cwd: folder, stdio: "inherit" });
}
