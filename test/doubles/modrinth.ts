import { checksum, type FileServer, startFileServer } from "./file-server.ts";
import { type HttpDouble, type Outcome, type RecordedRequest, startHttpServer } from "./http-server.ts";

export interface VersionSpec {
  /** Default: `SLUG-vN`, counting from 1. */
  id?: string;
  /** Default: `N.0.0`. */
  number?: string;
  /** Default: release. */
  type?: string;
  /** Such as `client_only`. Default: `unknown`, as for a version whose author has not said. */
  environment?: string;
  /** Leaves it out of the project's lists. */
  unlisted?: boolean;
  /** Default: 1.21.1. */
  gameVersions?: string[];
  /** Default: fabric. */
  loaders?: string[];
  /** `project` is a slug and `version` an ID. The default type is `required`. */
  dependencies?: { project?: string; version?: string; fileName?: string; type?: string }[];
  /** Default: `SLUG-NUMBER.jar`. */
  filename?: string;
  /** Default: `SLUG NUMBER`. */
  content?: string | Uint8Array;
}

export interface ProjectSpec {
  /** Default: as in Modrinth's source, it follows from the environment of the oldest version. */
  serverSide?: string;
  type?: string;
  /** Oldest first. Default: one, with every default. */
  versions?: VersionSpec[];
}

export interface ModrinthMock extends HttpDouble {
  /** For `modrinth.apiUrl`. */
  apiUrl: string;
  /** Holds each version's file under the version's ID. */
  cdn: FileServer;
  /** Each answers one request ahead of the API; `undefined` lets that request through. */
  faults: Outcome[];
  /** Adds or replaces a project. Its ID is `id-SLUG`. */
  publish(slug: string, project: ProjectSpec): void;
}

interface Version {
  id: string;
  loaders: string[];
  game_versions: string[];
  [field: string]: unknown;
}

const SERVER_SIDES: Record<string, string> = {
  client_and_server: "required",
  client_only: "unsupported",
  client_only_server_optional: "optional",
  singleplayer_only: "required",
  server_only: "required",
  server_only_client_optional: "required",
  dedicated_server_only: "required",
  client_or_server: "optional",
  client_or_server_prefers_both: "optional",
};

/** The part of Modrinth's API v2 that reads projects and versions, and its CDN. `projects` is by slug. */
export async function startModrinth(projects: Record<string, ProjectSpec> = {}): Promise<ModrinthMock> {
  const cdn = await startFileServer();
  const faults: Outcome[] = [];
  const published = new Map<string, { project: object; versions: Version[] }>();
  const publish = (slug: string, { serverSide, type = "mod", versions: specs = [{}] }: ProjectSpec): void => {
    const versions = specs.map((spec, index) => toVersion(slug, spec, index + 1, cdn));
    const project = {
      id: `id-${slug}`,
      slug,
      project_type: type,
      server_side: serverSide ?? SERVER_SIDES[specs[0]?.environment ?? ""] ?? "unknown",
      versions: versions.filter(isListed).map(({ id }) => id),
    };
    published.set(slug, { project, versions });
  };
  const find = (name: string) => published.get(name.replace(/^id-/, "").toLowerCase());
  const answer = ({ path, query, headers }: RecordedRequest): Outcome => {
    if (!headers["user-agent"]) return { status: 403 };
    const list = (name: string): string[] => JSON.parse(query.get(name) ?? "[]");
    const passes = (name: string, values: string[]): boolean =>
      !query.has(name) || list(name).some((value) => values.includes(value));
    if (path === "/v2/projects") return { json: list("ids").flatMap((name) => find(name)?.project ?? []) };
    if (path === "/v2/versions") {
      return {
        json: [...published.values()]
          .flatMap(({ versions }) => versions)
          .filter(({ id }) => passes("ids", [id])),
      };
    }
    const versions = find(/^\/v2\/project\/([^/]+)\/version$/.exec(path)?.[1] ?? "")?.versions;
    if (!versions) return { status: 404 };
    return {
      json: versions
        .filter(isListed)
        .filter((one) => passes("loaders", one.loaders) && passes("game_versions", one.game_versions))
        .reverse(),
    };
  };
  for (const [slug, project] of Object.entries(projects)) publish(slug, project);
  const api = await startHttpServer((request) => faults.shift() ?? answer(request));
  return { ...api, apiUrl: `${api.url}/v2`, cdn, faults, publish, close: () => api.close().then(cdn.close) };
}

function isListed({ status }: Version): boolean {
  return status === "listed";
}

function toVersion(slug: string, spec: VersionSpec, count: number, cdn: FileServer): Version {
  const { id = `${slug}-v${count}`, number = `${count}.0.0`, dependencies = [] } = spec;
  const { filename = `${slug}-${number}.jar`, content = `${slug} ${number}` } = spec;
  cdn.files[id] = content;
  const file = {
    url: `${cdn.url}/${id}`,
    size: Buffer.byteLength(content),
    hashes: { sha512: checksum(content, "sha512") },
  };
  return {
    id,
    project_id: `id-${slug}`,
    version_number: number,
    version_type: spec.type ?? "release",
    environment: spec.environment ?? "unknown",
    status: spec.unlisted ? "unlisted" : "listed",
    date_published: new Date(Date.UTC(2024, 0, count)).toISOString(),
    game_versions: spec.gameVersions ?? ["1.21.1"],
    loaders: spec.loaders ?? ["fabric"],
    dependencies: dependencies.map(({ project, version = null, fileName = null, type = "required" }) => ({
      project_id: project ? `id-${project}` : null,
      version_id: version,
      file_name: fileName,
      dependency_type: type,
    })),
    files: [
      { ...file, url: `${file.url}-sources`, filename: `${slug}-sources.jar`, primary: false },
      { ...file, filename, primary: true },
    ],
  };
}
