import { startModrinth } from "../../../../test/doubles/modrinth.ts";
import { closedAfterTest } from "../../../../test/support/clean-up.ts";
import { mods } from "../../src/index.ts";
import { checksum, modsHarness } from "./harness.ts";

const LIST = "{{ gameServer.annotations.mods }}";

async function setUp(list) {
  const annotations = { mods: typeof list === "string" ? list : JSON.stringify(list) };
  const harness = await modsHarness(
    { "mods/a.jar": "A", "mods/b.jar": "B", "private/c.jar": "C" },
    { gameServer: { annotations }, env: { TOKEN: "s3cret-token" } },
  );
  const headers = { authorization: { env: "TOKEN" } };
  return { ...harness, itemsFrom: { list: LIST, baseUrl: harness.url("mods"), headers } };
}

test("installs an annotation's items beside the config's, with the config's headers", async () => {
  const { install, itemsFrom, url, contents, server } = await setUp([
    "a.jar",
    { url: "b.jar", sha256: checksum("B"), to: "lib" },
  ]);
  await install({ itemsFrom, items: [{ url: url("private/c.jar") }] });
  expect(contents()).toEqual({ "a.jar": "A", "lib/b.jar": "B", "c.jar": "C" });
  const withToken = server.requests.filter(({ headers }) => headers.authorization === "s3cret-token");
  expect(withToken.map(({ path }) => path).sort()).toEqual(["/mods/a.jar", "/mods/b.jar"]);
});

test("takes Modrinth projects separated by commas", async () => {
  const { install, contents } = await setUp("a, b");
  const { apiUrl } = closedAfterTest(await startModrinth({ a: {}, b: {} }));
  await install({ itemsFrom: { list: LIST }, modrinth: { gameVersion: "1.21.1", loader: "fabric", apiUrl } });
  expect(Object.keys(contents())).toEqual(["a-1.0.0.jar", "b-1.0.0.jar"]);
});

test("takes the list from an earlier step", async () => {
  const { run, itemsFrom, contents } = await setUp("");
  const match = { name: "match", run: () => ({ mods: [{ url: "a.jar" }] }) };
  await run([match, mods({ itemsFrom: { ...itemsFrom, list: "{{ steps.match.mods | json }}" } })]);
  expect(contents()).toEqual({ "a.jar": "A" });
});

test("an empty list installs nothing", async () => {
  const { install, itemsFrom } = await setUp("");
  expect((await install({ itemsFrom })).items).toEqual([]);
});

test.each([
  [[{ url: "http://127.0.0.1:1/mods/a.jar" }], "not under itemsFrom.baseUrl"],
  [["//127.0.0.1:1/mods/a.jar"], "not under itemsFrom.baseUrl"],
  [["../private/c.jar"], "not under itemsFrom.baseUrl"],
  [["/mods-other/c.jar"], "not under itemsFrom.baseUrl"],
  [["..%2Fprivate/c.jar"], "not under itemsFrom.baseUrl"],
  [["..;/private/c.jar"], "not under itemsFrom.baseUrl"],
  [[{ url: "a.jar", to: "../up" }], 'contains ".."'],
  [[{ url: "a.jar", as: "/a" }], "contains a slash"],
  [[{ url: "a.jar?{{ env.HOME }}" }], "cannot hold a template"],
  [[{ url: { env: "TOKEN" } }], "cannot hold a template, a secret"],
  [[{ url: "a.jar", headers: { "x-tenant": "other" } }], "or headers"],
  [[{ workshop: 1 }], "needs this key on its step"],
  ['[{"url":', "expected a JSON list"],
  ["a ".repeat(1001), "over 1000 items"],
])("refuses a list that oversteps, before any request (%#)", async (list, message) => {
  const { install, itemsFrom, server } = await setUp(list);
  await expect(install({ itemsFrom })).rejects.toMatchObject({
    code: "FAILED",
    message: expect.stringContaining(message),
  });
  expect(server.requests).toEqual([]);
});

test("a list can name no URL unless the config gives a base", async () => {
  const { install } = await setUp(["http://127.0.0.1:1/a.jar"]);
  await expect(install({ itemsFrom: { list: LIST } })).rejects.toThrow("only under itemsFrom.baseUrl");
});
