// How the cost of a mods step grows with its mods, and with the entries of an archive.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { tarGz, zip } from "../../packages/init-helpers/test/mods/archives.ts";
import { depending, fabricJar } from "../../test/doubles/fabric-mods.ts";
import { startFileServer } from "../../test/doubles/file-server.ts";
import { startModrinth } from "../../test/doubles/modrinth.ts";
import { runCommand } from "../support/measure.ts";
import { startSidecar } from "../support/sidecars.ts";

type Cost = ReturnType<typeof runCommand>;

const namesOf = (count: number): string[] => Array.from({ length: count }, (_, index) => `mod${index}`);

async function run(step: object, server: { close(): unknown }): Cost {
  const folder = mkdtempSync(join(tmpdir(), "agones-growth-"));
  const sidecar = await startSidecar(undefined);
  try {
    const config = { output: join(folder, "out"), steps: [{ uses: "mods", ...step }] };
    writeFileSync(join(folder, "init.json"), JSON.stringify(config));
    return await runCommand(["run", "--config", join(folder, "init.json")], sidecar.env);
  } finally {
    await Promise.all([sidecar.close(), server.close()]);
    rmSync(folder, { recursive: true });
  }
}

/** Each is resolved, downloaded, cached, and read for its dependencies. */
async function modsIntoColdCache(count: number): Cost {
  const slugs = namesOf(count);
  const projects = slugs.map((slug) => [
    slug,
    { versions: [{ content: fabricJar(slug, depending("mod0")) }] },
  ]);
  const api = await startModrinth(Object.fromEntries(projects));
  const modrinth = { gameVersion: "1.21.1", loader: "fabric", apiUrl: api.apiUrl };
  return run({ modrinth, items: slugs.map((slug) => ({ modrinth: slug })), cache: { path: "cache" } }, api);
}

async function unpack(pack: typeof zip, count: number): Cost {
  const entries = namesOf(count).map((name, index) => ({
    path: `folder${index % 100}/${name}.txt`,
    content: name,
  }));
  const server = await startFileServer({ pack: pack(entries) });
  return run({ items: [{ url: `${server.url}/pack`, extract: true }] }, server);
}

export const cases = [
  { name: "mods into a cold cache", usual: 50, run: modsIntoColdCache },
  { name: "entries of a zip file", usual: 9000, run: (size: number) => unpack(zip, size) },
  { name: "entries of a tar.gz file", usual: 9000, run: (size: number) => unpack(tarGz, size) },
];
