import type { Modrinth, Platform, Project, Version } from "../../../services/modrinth/client.ts";
import { isCompatible, isNamed } from "./modrinth-rules.ts";

const ID_PATTERN = /^[\dA-Za-z]{8}$/;

/** The projects and versions fetched from Modrinth so far. Nothing is requested twice. */
export class Catalogue {
  readonly #client: Modrinth;
  readonly #projects: Project[] = [];
  readonly #versions = new Map<string, Version>();

  constructor(client: Modrinth) {
    this.#client = client;
  }

  project(name: string): Project | undefined {
    return (
      this.#projects.find(({ id }) => id === name) ?? this.#projects.find((known) => isNamed(known, name))
    );
  }

  version(id: string): Version | undefined {
    return this.#versions.get(id);
  }

  async loadProjects(names: readonly string[]): Promise<void> {
    this.#projects.push(...(await this.#client.projects(names.filter((name) => !this.project(name)))));
  }

  async loadVersions(ids: readonly string[]): Promise<void> {
    this.#keep(await this.#client.versions(ids.filter((id) => !this.#versions.has(id))));
  }

  /**
   * The versions that run on `platform`, newest first. Modrinth's own filter lets others through, so they are
   * filtered again.
   */
  async compatibleVersions(project: Project, platform: Platform): Promise<Version[]> {
    const listed = this.#keep(await this.#client.versionsOf(project.id, platform));
    return listed.filter((version) => isCompatible(version, platform));
  }

  /**
   * Finds a version by ID or number. Builds for several loaders often share a number, so a compatible one is
   * preferred.
   */
  async findVersion(project: Project, pin: string, platform: Platform): Promise<Version | undefined> {
    const isPinned = ({ id, version_number }: Version): boolean => id === pin || version_number === pin;
    // A version that its author has unlisted does not appear in lists, but its ID still works.
    if (ID_PATTERN.test(pin)) await this.loadVersions([pin]);
    const byId = this.version(pin);
    if (byId?.project_id === project.id) return byId;
    const compatible = await this.compatibleVersions(project, platform);
    return compatible.find(isPinned) ?? (await this.#client.versionsOf(project.id)).find(isPinned);
  }

  #keep(versions: Version[]): Version[] {
    for (const version of versions) this.#versions.set(version.id, version);
    return versions;
  }
}
