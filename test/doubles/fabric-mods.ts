import { zip } from "../support/zip.ts";
import type { ProjectSpec } from "./modrinth.ts";

/** A jar with a `fabric.mod.json` that has these fields, and with `nested` where Fabric's build tool puts them. */
export function fabricJar(id: string, fields: object = {}, nested: Buffer[] = []): Buffer {
  const files = nested.map((content, index) => ({ path: `META-INF/jars/${index}.jar`, content }));
  const metadata = {
    schemaVersion: 1,
    id,
    version: "1.0.0",
    jars: files.map(({ path }) => ({ file: path })),
    ...fields,
  };
  return zip([...files, { path: "fabric.mod.json", content: JSON.stringify(metadata) }]);
}

/** The `depends` field for any version of each ID. */
export function depending(...ids: string[]): object {
  return { depends: Object.fromEntries(ids.map((id) => [id, "*"])) };
}

const API_MODULES = ["fabric-api-base", "fabric-command-api-v2", "fabric-lifecycle-events-v1"];

const publishing = (content: Buffer): ProjectSpec => ({ versions: [{ content }] });

/**
 * Three real projects, for `startModrinth`. The IDs come from the `fabric.mod.json` and build files in each
 * project's source; version numbers and ranges are not the real ones, and Fabric API has only the modules that
 * spark uses. spark's jar requires those, though spark does not say so on Modrinth (lucko/spark#482).
 */
export const FABRIC_PROJECTS: Record<string, ProjectSpec> = {
  lithium: publishing(fabricJar("lithium", depending("fabricloader", "minecraft"))),
  spark: publishing(
    fabricJar("spark", depending("fabricloader", ...API_MODULES, "fabric-permissions-api-v0"), [
      fabricJar("fabric-permissions-api-v0", depending("fabricloader", "fabric-api-base")),
    ]),
  ),
  "fabric-api": publishing(
    fabricJar(
      "fabric-api",
      depending("fabricloader", "minecraft"),
      API_MODULES.map((id) => fabricJar(id, depending("fabricloader"))),
    ),
  ),
};
