import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Ajv from "ajv";
import { parse, parseAllDocuments } from "yaml";
import { loadConfig } from "../packages/init-helpers/src/config/load-config.ts";
import { repository, temporaryFolder } from "./support/folders.ts";

const read = (file) => readFileSync(join(repository, file), "utf8");
const tracked = (pattern) =>
  String(
    execFileSync("git", ["ls-files", "--cached", "--others", "--exclude-standard", pattern], {
      cwd: repository,
    }),
  )
    .trim()
    .split("\n")
    .filter((file) => !file.includes("fixtures"));

const pages = tracked("*.md");
const fitsSchema = new Ajv({ strict: false }).compile(
  JSON.parse(read("packages/init-helpers/dist/config.schema.json")),
);

const configs = [
  ...pages.flatMap((page) =>
    [...read(page).matchAll(/^```yaml\n(.*?)^```/gms)].map(([, text]) => [page, text]),
  ),
  ...tracked("examples/*.yaml").map((file) => [file, read(file)]),
]
  .flatMap(([file, text]) => [text, ...embeddedConfigs(text)].map((each) => [file, each]))
  .map(([file, text]) => [file, /^- (uses|parallel):/.test(text) ? `steps:\n${text}` : text])
  .filter(([, text]) => /^(steps|monitor):/m.test(text));

function embeddedConfigs(text) {
  if (!text.includes("kind: ConfigMap")) return [];
  return parseAllDocuments(text).flatMap((document) => document.toJS()?.data?.["init.yaml"] ?? []);
}

test.each(configs)("config %# (%s) loads, and fits the JSON Schema", async (_, text) => {
  await loadConfig(join(temporaryFolder({ "init.yaml": text }), "init.yaml"));
  fitsSchema(parse(text, { merge: true }));
  expect(fitsSchema.errors).toBeNull();
});

test.each([
  "stpes: []",
  "steps: [{ uses: prots }]",
  "steps: [{ parallel: [{ uses: ports, requier: [] }] }]",
  "steps: [{ uses: ports, timeout: 30 }]",
  "steps: [{ uses: gslt, appId: 730, apiKey: plain }]",
  "steps: [{ uses: env }]",
  "steps: [{ uses: proxy, provider: none, endpoint: a }]",
  "monitor: { probe: { type: smoke, port: 1 } }",
])("the JSON Schema and the loader both refuse %s", async (text) => {
  expect(fitsSchema(parse(text))).toBe(false);
  await expect(loadConfig(join(temporaryFolder({ "init.yaml": text }), "init.yaml"))).rejects.toMatchObject({
    code: "CONFIG",
  });
});

test.each(pages)("the links in %s lead somewhere", (page) => {
  const anchorsOf = (file) =>
    [...read(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(
    ([, path, anchor]) => {
      const target = path === "" ? page : join(dirname(page), path);
      return !existsSync(join(repository, target)) || (anchor !== "" && !anchorsOf(target).includes(anchor));
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});
