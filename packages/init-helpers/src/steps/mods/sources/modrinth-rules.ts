import type { Platform, Project, Version } from "../../../services/modrinth/client.ts";
import type { Mod, Placement } from "../mod.ts";
import { rules } from "../rules.ts";

/** Most stable first. */
const CHANNELS = ["release", "beta", "alpha"];
const MAX_LISTED = 6;

export interface Choice {
  project: Project;
  version: Version;
}

export function nameOf({ slug, id }: Project): string {
  return slug ?? id;
}

export function labelOf({ project, version }: Choice): string {
  return `${nameOf(project)} ${version.version_number}`;
}

/** Why the version does not run on the platform, if it does not. */
export function incompatibility(version: Version, { gameVersion, loaders }: Platform): string | undefined {
  if (!version.loaders.some((loader) => loaders.includes(loader))) {
    return `is for ${version.loaders.join(", ")}, not ${loaders.join(" or ")}`;
  }
  if (version.game_versions.includes(gameVersion)) return undefined;
  const more = version.game_versions.length > MAX_LISTED ? "…, " : "";
  return `is for Minecraft ${more}${version.game_versions.slice(-MAX_LISTED).join(", ")}, not ${gameVersion}`;
}

export function isCompatible(version: Version, platform: Platform): boolean {
  return incompatibility(version, platform) === undefined;
}

/** The first of `versions` that is at least as stable as `channel`, or else the first of the next channel. */
export function newest(versions: readonly Version[], channel: string): Version | undefined {
  const rank = (version: Version): number =>
    Math.max(CHANNELS.indexOf(version.version_type), CHANNELS.indexOf(channel));
  return versions.toSorted((a, b) => rank(a) - rank(b))[0];
}

export function isLessStable({ version_type }: Version, channel: string): boolean {
  return CHANNELS.indexOf(version_type) > CHANNELS.indexOf(channel);
}

/** One problem for each pair of mods in which either declares the other incompatible. */
export function conflictsAmong(choices: readonly Choice[]): string[] {
  const rejects = (one: Choice, { project, version }: Choice): boolean =>
    one.version.dependencies.some(
      ({ dependency_type, project_id, version_id }) =>
        dependency_type === "incompatible" &&
        (version_id ? version_id === version.id : project_id === project.id),
    );
  return choices.flatMap((one, index) =>
    choices
      .slice(index + 1)
      .filter((other) => rejects(one, other) || rejects(other, one))
      .map((other) => `${labelOf(one)} and ${labelOf(other)} are declared incompatible; remove one`),
  );
}

/** Returns the mod for the version's primary file, or a message that says why it cannot be installed. */
export function toMod(choice: Choice, placement: Placement, requiredBy: string[]): Mod | string {
  const { project, version } = choice;
  const label = labelOf(choice);
  const file = version.files.find(({ primary }) => primary) ?? version.files[0];
  const hex = file?.hashes.sha512?.toLowerCase() ?? "";
  if (!file || rules.sha512(hex)) return `${label} has no file with a checksum; pin another version`;
  const problem = rules.fileName(file.filename);
  if (problem) return `${label} has a file name that ${problem}; pin another version`;
  return {
    source: "modrinth",
    id: project.id,
    name: nameOf(project),
    label,
    details: { version: version.version_number, versionId: version.id, requiredBy },
    slot: `modrinth ${project.id}`,
    revision: version.id,
    url: file.url,
    fileName: file.filename,
    digest: { algorithm: "sha512", hex },
    size: file.size,
    ...placement,
  };
}
