import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type FileServer, startFileServer } from "./file-server.ts";
import { type HttpDouble, type Outcome, type RecordedRequest, startHttpServer } from "./http-server.ts";

export interface ItemSpec {
  /** Default: 730. */
  appId?: number;
  title?: string;
  banned?: boolean;
  /** Default: 1700000000. */
  updated?: number;
  /** With `content`, the item has a URL. */
  filename?: string;
  content?: string | Uint8Array;
  /** Text by path, for an item that only steamcmd can fetch. */
  files?: Record<string, string>;
  /** The reasons that steamcmd gives, one for each try in turn, before it succeeds. */
  steamcmdFailures?: string[];
  /** Makes it a collection of these IDs. */
  children?: string[];
}

export interface WorkshopMock extends HttpDouble {
  /** By ID. Can be changed while it runs. */
  items: Record<string, ItemSpec>;
  /** Holds each item's file under the item's ID. */
  cdn: FileServer;
  /** Each answers one request ahead of the API. */
  faults: Outcome[];
  /** The arguments of each run of the mock steamcmd. */
  steamcmdRuns: string[][];
  /** Writes a mock `steamcmd` into `folder`, and gives its path. It keeps items under `library`. */
  installSteamcmd(folder: string, library?: string): string;
}

/** Steam's Workshop API, whose `url` is for `workshop.apiUrl`, with its CDN and a steamcmd. */
export async function startWorkshop(items: Record<string, ItemSpec> = {}): Promise<WorkshopMock> {
  const cdn = await startFileServer();
  const faults: Outcome[] = [];
  const steamcmdRuns: string[][] = [];
  const details = (id: string, item: ItemSpec): object => {
    const {
      appId = 730,
      title = "",
      banned,
      updated = 1_700_000_000,
      filename = "",
      content,
      children,
    } = item;
    if (content !== undefined) cdn.files[id] = content;
    return {
      title,
      creator_app_id: children ? 766 : appId,
      consumer_app_id: appId,
      filename,
      file_size: String(Buffer.byteLength(content ?? Object.values(item.files ?? {}).join(""))),
      file_url: content === undefined ? "" : `${cdn.url}/${id}`,
      hcontent_file: `9${updated}`,
      time_updated: updated,
      banned: banned ? 1 : 0,
    };
  };
  const members = (_: string, { children }: ItemSpec): object | undefined =>
    children && {
      children: children.map((id) => ({ publishedfileid: id, filetype: items[id]?.children ? 2 : 0 })),
    };
  const methods = {
    "/ISteamRemoteStorage/GetPublishedFileDetails/v1/": ["itemcount", "publishedfiledetails", details],
    "/ISteamRemoteStorage/GetCollectionDetails/v1/": ["collectioncount", "collectiondetails", members],
  } as const;
  const answer = ({ method, path, body }: RecordedRequest): Outcome => {
    if (!(path in methods)) return { status: 404 };
    if (method !== "POST") return { status: 405 };
    const [countField, listField, describe] = methods[path as keyof typeof methods];
    const form = new URLSearchParams(body);
    const list = Array.from({ length: Number(form.get(countField)) }, (_, index) => {
      const id = form.get(`publishedfileids[${index}]`) ?? "";
      const found = items[id] && describe(id, items[id]);
      return { publishedfileid: id, result: found ? 1 : 9, ...found };
    });
    return { json: { response: { result: 1, resultcount: list.length, [listField]: list } } };
  };
  const steamcmd = (args: string[]): Outcome => {
    steamcmdRuns.push(args);
    const ids = args.filter((_, index) => args[index - 2] === "+workshop_download_item");
    return {
      json: ids.map((id) => ({ id, files: items[id]?.files, failure: items[id]?.steamcmdFailures?.shift() })),
    };
  };
  const api = await startHttpServer((request) =>
    request.path === "/steamcmd" ? steamcmd(JSON.parse(request.body)) : (faults.shift() ?? answer(request)),
  );
  const installSteamcmd = (folder: string, library = "steamapps"): string => {
    const path = join(folder, "steamcmd");
    writeFileSync(path, steamcmdScript(`${api.url}/steamcmd`, library), { mode: 0o755 });
    return path;
  };
  return {
    ...api,
    items,
    cdn,
    faults,
    steamcmdRuns,
    installSteamcmd,
    close: () => api.close().then(cdn.close),
  };
}

/** As the real one does, it exits with 0 after a failed download, and fails while an item that it lists has lost files. */
function steamcmdScript(url: string, library: string): string {
  return `#!${process.execPath}
(async () => {
  const [fs, path] = await Promise.all([import("node:fs"), import("node:path")]);
  const args = process.argv.slice(2);
  const after = (command) => args[args.indexOf(command) + 1];
  const reply = await fetch("${url}", { method: "POST", body: JSON.stringify(args) });
  const workshop = path.resolve(after("+force_install_dir"), ${JSON.stringify(library)}, "workshop");
  const list = path.join(workshop, \`appworkshop_\${after("+workshop_download_item")}.acf\`);
  const hasLostFiles = fs.existsSync(list) && !fs.readFileSync(list, "utf8").trim().split("\\n").every((file) => fs.existsSync(file));
  for (const { id, files = {}, failure = hasLostFiles && "Failure" } of await reply.json()) {
    const folder = path.join(workshop, "content", after("+workshop_download_item"), id);
    for (const [name, text] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true, mode: 0o700 });
      fs.writeFileSync(path.join(folder, name), failure ? "" : text, { mode: 0o600 });
      if (!failure) fs.appendFileSync(list, path.join(folder, name) + "\\n");
    }
    console.log(\`Downloading item \${id} ...\`);
    process.stdout.write(failure ? \`ERROR! Download item \${id} failed (\${failure}).\` : \`Success. Downloaded item \${id} to "\${folder}" \`);
  }
})();
`;
}
