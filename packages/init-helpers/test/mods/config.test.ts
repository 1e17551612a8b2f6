import { startModrinth } from "../../../../test/doubles/modrinth.ts";
import { closedAfterTest } from "../../../../test/support/clean-up.ts";
import { initHarness } from "../harness.ts";
import { checksum, contentsOf, modsHarness, pathsIn } from "./harness.ts";

test.each([
  [(url) => ({ items: [{ url, sha256: "abc" }] }), 'items[0].sha256: "abc" is not 64 hexadecimal digits'],
  [(url) => ({ items: [{ url, sha256: null }] }), "items[0].sha256"],
  [(url) => ({ items: [{ url, sha256: checksum(""), sha512: checksum("", "sha512") }] }), "not both"],
  [(url) => ({ items: [{ url, to: "../x" }] }), 'items[0].to: "../x" contains ".."'],
  [(url) => ({ items: [{ url, as: "." }] }), 'items[0].as: "." is empty'],
  [(url) => ({ items: [{ url, strip: 1 }] }), '"strip" needs "extract: true"'],
  [(url) => ({ items: [{ url: `${url}/` }] }), 'name the file with "as"'],
  [(url) => ({ items: [{ url: `${url}/..%2F..%2Fx` }] }), "contains a slash"],
  [(url) => ({ items: [url] }), "items[0]: expected a mapping with keys such as url"],
  [() => ({ items: [{ modrint: "a" }] }), 'did you mean "modrinth"'],
  [() => ({ items: [{ url: "cdn.example/a" }] }), "items[0].url: expected a URL"],
  [() => ({ items: [{ modrinth: "a" }] }), "modrinth: { gameVersion"],
  [() => ({ items: [{ collection: 1 }] }), "workshop: { appId"],
  [() => ({ items: [], to: "" }), 'to: "" is empty'],
  [() => ({ items: [], cache: { path: "{{ env.CACHE }}" } }), "cache.path: this key is not a template"],
  [() => ({ items: [], conflicts: [["a", "{{ env.B }}"]] }), "conflicts[0][1]: this key is not a template"],
  [
    () => ({ items: [], workshop: { appId: 1, steamcmd: "{{ env.A }}" } }),
    "steamcmd: this key is not a template",
  ],
  [
    () => ({ items: [], workshop: { appId: 1, exclude: ["{{ env.A }}"] } }),
    "exclude[0]: this key is not a template",
  ],
  [
    () => ({ items: [], modrinth: { gameVersion: "1", loader: "a", exclude: ["{{ env.A }}"] } }),
    "exclude[0]: this key is not a template",
  ],
  [() => ({}), "items: is required"],
  [() => ({ items: [], cache: { path: "c", maxSize: 10 } }), "cache.maxSize: expected a size with a unit"],
])("refuses a wrong config before it waits for Agones (%#)", async (step, message) => {
  const { install, url, server, sidecar } = await modsHarness();
  await expect(install(step(url("a")))).rejects.toMatchObject({
    code: "CONFIG",
    message: expect.stringContaining(message),
  });
  expect([server.requests, sidecar.calls]).toEqual([[], []]);
});

test("a target that cannot be written is a config error", async () => {
  const { install, folder } = await modsHarness({}, { files: { file: "" } });
  await expect(install({ to: `${folder}/file/mods`, items: [] })).rejects.toMatchObject({
    code: "CONFIG",
    message: expect.stringContaining("mount a writable volume there"),
  });
});

test("the target is a template", async () => {
  const { install, url, folder } = await modsHarness({ a: "A" }, { gameServer: { name: "gs-1" } });
  await install({ to: `${folder}/pods/{{ gameServer.name }}`, items: [{ url: url("a") }] });
  expect(contentsOf(`${folder}/pods/gs-1`)).toEqual({ a: "A" });
});

test.each(["", ".", "../up", "FOLDER/elsewhere"])("the value %j is refused in the target", async (value) => {
  const { install, folder, env } = await modsHarness();
  env.POD = value.replace("FOLDER", folder);
  await expect(install({ to: "{{ env.POD }}", items: [] })).rejects.toThrow("cannot be used in this path");
});

test("two mods that share a name do not conflict", async () => {
  const { install, url, contents } = await modsHarness({ a: "A" });
  await install({ items: ["x", "y"].map((to) => ({ url: url("a"), to })), conflicts: [["a", "b"]] });
  expect(contents()).toEqual({ "x/a": "A", "y/a": "A" });
});

test("names both items that would write one path, or a file where a folder goes", async () => {
  const { install, url, server } = await modsHarness();
  const { message } = await install({
    items: [{ url: url("1/a") }, { url: url("2/a") }, { url: url("b"), to: "a" }],
  }).catch((error) => error);
  expect(message).toContain(`a (${url("1/a")}) and a (${url("2/a")}) would both write a;`);
  expect(message).toContain(`a (${url("1/a")}) and b would both write a;`);
  expect(server.requests).toEqual([]);
});

test("YAML numbers keep their spelling, and a dry run changes nothing", async () => {
  const versions = ["1.10", "1.1"].map((number) => ({ number, gameVersions: ["1.20"] }));
  const api = closedAfterTest(await startModrinth({ "007": { versions } }));
  const config = `steps:
  - uses: mods
    modrinth: { gameVersion: 1.20, loader: fabric, apiUrl: "${api.apiUrl}" }
    items: [{ modrinth: 007, version: 1.10, to: 01 }]`;
  const { command, output } = await initHarness({ files: { "init.yaml": config } });
  const args = ["run", "--config", "init.yaml", "--output", output];
  expect((await command([...args, "--dry-run"])).stdout).toContain(
    `install Modrinth's 007 (1.10) and what it requires in ${output}/mods/01\n`,
  );
  expect([api.requests, pathsIn(output)]).toEqual([[], []]);
  expect((await command(args)).code).toBe(0);
  expect(contentsOf(`${output}/mods`)).toEqual({ "01/007-1.10.jar": "007 1.10" });
});
