import { startModrinth } from "../../../../test/doubles/modrinth.ts";
import { closedAfterTest } from "../../../../test/support/clean-up.ts";
import { zip } from "./archives.ts";
import { checksum, modsHarness, pathsIn, whenStale } from "./harness.ts";

async function setUp(projects) {
  const harness = await modsHarness();
  const api = closedAfterTest(await startModrinth(projects));
  const install = (items, { modrinth, ...step } = {}) =>
    harness.install({
      modrinth: { gameVersion: "1.21.1", loader: "fabric", apiUrl: api.apiUrl, ...modrinth },
      items: items.map((item) => (typeof item === "string" ? { modrinth: item } : item)),
      ...step,
    });
  return { ...harness, api, install, names: (to) => Object.keys(harness.contents(to)) };
}

const needing = (...dependencies) => ({ versions: [{ dependencies }] });

test("installs the newest release that fits and what it requires, and tells what to pin", async () => {
  const { install, contents, target } = await setUp({
    lithium: {
      versions: [
        {},
        {
          dependencies: [
            { project: "api" },
            { project: "menu", type: "optional" },
            { project: "menu", type: "embedded" },
          ],
        },
        { type: "beta" },
        { loaders: ["forge"] },
        { gameVersions: ["1.21.10"] },
      ],
    },
    api: needing({ version: "core-v1" }, { project: "lithium" }),
    core: { versions: [{}, {}] },
    menu: {},
  });
  const { items } = await install(["Lithium"]);
  expect(contents()).toEqual({
    "lithium-2.0.0.jar": "lithium 2.0.0",
    "api-1.0.0.jar": "api 1.0.0",
    "core-1.0.0.jar": "core 1.0.0",
  });
  expect(items[2]).toEqual({
    source: "modrinth",
    id: "id-core",
    name: "core",
    version: "1.0.0",
    versionId: "core-v1",
    requiredBy: ["api"],
    sha512: checksum("core 1.0.0", "sha512"),
    path: `${target}/core-1.0.0.jar`,
    files: 1,
    bytes: 10,
    from: "download",
  });
});

test("30 mods pinned by ID, with a shared dependency, cost two requests", async () => {
  const slugs = Array.from({ length: 30 }, (_, index) => `mod${index}`);
  const { install, api, names } = await setUp(
    Object.fromEntries(slugs.map((slug) => [slug, slug === "mod0" ? {} : needing({ project: "mod0" })])),
  );
  await install(slugs.map((slug) => ({ modrinth: slug, version: `${slug}-v1` })));
  expect(names()).toHaveLength(30);
  expect(api.requests.map(({ path }) => path)).toEqual(["/v2/projects", "/v2/versions"]);
});

test("a version number that several loaders share gives the build for ours", async () => {
  const versions = ["fabric", "forge"].map((loader) => ({
    number: "1.10",
    loaders: [loader],
    content: loader,
  }));
  const { install, contents } = await setUp({ a: { versions } });
  await install([{ modrinth: "a", version: "1.10" }], { modrinth: { loader: ["Quilt", "Fabric"] } });
  expect(contents()).toEqual({ "a-1.10.jar": "fabric" });
});

test("reports every incompatibility at once, and downloads nothing", async () => {
  const { install, api, target } = await setUp({
    old: { versions: [{ gameVersions: ["1.20.1"] }] },
    forged: { versions: [{ loaders: ["forge"] }] },
    shaders: { serverSide: "unsupported" },
    pack: { type: "modpack" },
    a: needing({ project: "b", type: "incompatible" }, { project: "lib" }, { project: "gone" }),
    b: needing({ project: "a", type: "incompatible" }),
    lib: { versions: [{ loaders: ["forge"] }] },
    sly: { versions: [{ filename: "../../sly.jar" }] },
    twin: { versions: [{ filename: "b-1.0.0.jar" }] },
    c: {},
  });
  const pinned = [
    { modrinth: "old", version: "old-v1" },
    { modrinth: "forged", version: "1.0.0" },
    { modrinth: "c", version: "old-v1" },
  ];
  const { message } = await install([
    ...pinned,
    "shaders",
    "pack",
    "a",
    "b",
    "id-b",
    "typo",
    "sly",
    "twin",
  ]).catch((error) => error);
  expect(
    message
      .split("\n- ")
      .slice(1)
      .map((line) => line.split(";")[0]),
  ).toEqual([
    "pack is a modpack",
    "b is listed twice",
    'Modrinth has no project "typo"',
    "old 1.0.0 is for Minecraft 1.20.1, not 1.21.1",
    "forged 1.0.0 is for forge, not fabric",
    'c has no version "old-v1"',
    "shaders does not run on a server",
    "a 1.0.0 requires id-gone, which Modrinth no longer has",
    "lib, which a 1.0.0 requires, has no version for fabric on 1.21.1",
    "sly 1.0.0 has a file name that contains a slash",
    "a 1.0.0 and b 1.0.0 are declared incompatible",
    "b 1.0.0 and twin 1.0.0 would both write b-1.0.0.jar",
  ]);
  expect(api.cdn.requests).toEqual([]);
  expect(pathsIn(target)).toEqual([]);
});

describe("a conflict with one version", () => {
  const projects = {
    a: needing({ version: "b-v1", type: "incompatible" }),
    b: { versions: [{}, {}] },
    c: needing({ version: "b-v1" }),
  };

  test("applies to dependencies", async () => {
    const { install } = await setUp(projects);
    await expect(install(["a", "c"])).rejects.toThrow("a 1.0.0 and b 1.0.0 are declared incompatible");
  });

  test("does not apply to other versions", async () => {
    const { install, names } = await setUp(projects);
    await install(["a", "b"]);
    expect(names()).toEqual(["a-1.0.0.jar", "b-2.0.0.jar"]);
  });
});

describe("a dependency on an exact version", () => {
  const projects = {
    a: needing({ project: "lib" }, { project: "deep" }),
    deep: needing({ project: "lib", version: "lib-v1" }),
    b: needing({ version: "lib-v2" }),
    lib: { versions: [{}, {}, {}] },
  };

  test("wins over one on any version", async () => {
    const { install, names } = await setUp(projects);
    await install(["a"]);
    expect(names()).toContain("lib-1.0.0.jar");
  });

  test("conflicts with one on another exact version", async () => {
    const { install } = await setUp(projects);
    await expect(install(["a", "b"])).rejects.toThrow(
      "deep 1.0.0 requires lib 1.0.0, but b 1.0.0 requires 2.0.0",
    );
  });

  test("gives way to the config's version, with a warning", async () => {
    const { install, names, warnings } = await setUp(projects);
    await install(["a", "b", { modrinth: "lib", version: "2.0.0" }]);
    expect(names().filter((name) => name.startsWith("lib"))).toEqual(["lib-2.0.0.jar"]);
    expect(warnings()).toEqual(["deep 1.0.0 requires lib 1.0.0, but the config pins 2.0.0"]);
  });
});

describe("a version that a pin displaces", () => {
  const graph = (first, second) => ({
    a: needing({ project: "lib" }, { project: "deep" }),
    deep: needing({ version: "lib-v1" }),
    lib: { versions: [{ dependencies: [first] }, { dependencies: [second] }] },
    core: { versions: [{}, {}, {}] },
  });

  test.each([
    [{ version: "core-v2" }, "core-2.0.0.jar"],
    [{ project: "core" }, "core-3.0.0.jar"],
  ])("takes its own pins with it (%j)", async (dependency, expected) => {
    const { install, names } = await setUp(graph(dependency, { version: "core-v1" }));
    await install(["lib", "a"]);
    expect(names()).toEqual(["a-1.0.0.jar", expected, "deep-1.0.0.jar", "lib-1.0.0.jar"]);
  });

  test("stays displaced if it alone needed the mod that pins", async () => {
    const { install, names } = await setUp({
      lib: { versions: [{}, { dependencies: [{ project: "deep" }] }] },
      deep: needing({ version: "lib-v1" }),
    });
    await install(["lib"]);
    expect(names()).toEqual(["lib-1.0.0.jar"]);
  });

  test("is an error if the pins chase each other", async () => {
    const pinning = (...ids) => ({ versions: ids.map((version) => ({ dependencies: [{ version }] })) });
    const { install } = await setUp({ a: pinning("b-v1", "b-v2"), b: pinning("a-v2", "a-v1") });
    await expect(install(["a"])).rejects.toThrow(/b \S+ requires a \S+, .* list a with the version to use/);
  });
});

test("a version that has been unlisted can still be pinned by its ID", async () => {
  const { install, names } = await setUp({ a: { versions: [{ id: "AbCd1234", unlisted: true }, {}] } });
  await install([{ modrinth: "a", version: "AbCd1234" }]);
  expect(names()).toEqual(["a-1.0.0.jar"]);
});

test("extract unpacks the item, but not what it requires", async () => {
  const { install, names } = await setUp({
    pack: { versions: [{ content: zip([{ path: "top/data" }]), dependencies: [{ project: "lib" }] }] },
    lib: {},
  });
  await install([{ modrinth: "pack", extract: true, strip: 1, to: "x" }]);
  expect(names()).toEqual(["x/data", "x/lib-1.0.0.jar"]);
});

test("says which dependencies it leaves out, and when only a beta fits", async () => {
  const { install, names, warnings } = await setUp({
    a: needing(
      { project: "hud" },
      { fileName: "x.jar" },
      { project: "own" },
      { project: "gone" },
      { version: "lib-v1" },
    ),
    hud: { serverSide: "unsupported" },
    own: {},
    lib: { versions: [{ gameVersions: ["1.21"] }, { type: "beta" }, { type: "alpha" }] },
  });
  await install(["a"], { modrinth: { exclude: ["own", "id-gone"] } });
  expect(names()).toEqual(["a-1.0.0.jar", "lib-2.0.0.jar"]);
  expect(warnings()).toEqual([
    "a 1.0.0 requires x.jar, which is not on Modrinth",
    "hud, which a 1.0.0 requires, is left out: it is for clients only",
    "lib has no compatible release, so its beta is used",
  ]);
});

test("waits out the rate limit, and repeats no request that was answered", async () => {
  const { install, api, warnings } = await setUp({ a: {} });
  api.faults.push(undefined, { status: 429, headers: { "x-ratelimit-reset": "0.6" } });
  const startedAt = Date.now();
  await install(["a"], { retries: 1 });
  expect(Date.now() - startedAt).toBeGreaterThan(800);
  expect(warnings()[0]).toContain("rate limit");
  expect(api.requests.map(({ path }) => path)).toEqual([
    "/v2/projects",
    "/v2/project/id-a/version",
    "/v2/project/id-a/version",
  ]);
});

describe("a cached answer", () => {
  async function outdated() {
    const harness = await setUp({ a: {} });
    await harness.install(["a"], { cache: harness.cache, to: "first" });
    harness.api.publish("a", { versions: [{}, {}] });
    return harness;
  }

  test("is used with no request while it is fresh", async () => {
    const { install, api, cache, names } = await outdated();
    await install(["a"], { cache });
    expect([api.requests.length, api.cdn.requests.length, names()]).toEqual([2, 1, ["a-1.0.0.jar"]]);
  });

  test("is refreshed once it is stale", async () => {
    const { install, cache, names } = await outdated();
    await install(["a"], { cache: await whenStale(cache) });
    expect(names()).toEqual(["a-2.0.0.jar"]);
  });

  test("is used with a warning while Modrinth is down", async () => {
    const { install, api, cache, names, warnings } = await outdated();
    api.faults.push({ status: 503 });
    await install(["a"], { cache: await whenStale(cache) });
    expect(names()).toEqual(["a-1.0.0.jar"]);
    expect(warnings()).toEqual([expect.stringMatching(/cached answer is used.*HTTP 503/)]);
  });
});

test.each([
  ["other bytes", "b 1.0.0", /a 1.0.0: its sha512 is \w+, not/],
  ["more bytes", "a 1.0.0 and more", /more than the 7 bytes that were declared/],
  ["fewer bytes", "a", /ended after 1 of 7 bytes/],
])("a CDN that sends %s leaves no file", async (_, content, message) => {
  const { install, api, target } = await setUp({ a: {} });
  api.cdn.files["a-v1"] = content;
  await expect(install(["a"])).rejects.toThrow(message);
  expect(pathsIn(target)).toEqual([]);
});

test("a reply of another shape names apiUrl", async () => {
  const { install, api } = await setUp({});
  api.faults.push({ json: [{ id: 7 }] });
  await expect(install(["a"])).rejects.toThrow("unexpected shape at 0.id; check apiUrl");
});

test("says that the API version is retired when Modrinth answers 410", async () => {
  const { install, api } = await setUp({});
  api.faults.push({ status: 410 });
  await expect(install(["a"])).rejects.toThrow("HTTP 410: Modrinth has retired this version of its API");
});

describe("a version's environment", () => {
  const builds = (...environments) => ({
    versions: environments.map((environment) => ({ environment, number: "1", content: environment })),
  });
  const requests = [
    ["a listed mod", ["a"]],
    ["a mod pinned by number", [{ modrinth: "a", version: "1" }]],
    ["a dependency", ["user"]],
  ];

  describe.each([
    ["whose oldest version was for clients", builds("client_only", "server_only")],
    ["whose newest build is for clients", builds("server_only", "client_only")],
    ["whose newest build is for single player", builds("server_only", "singleplayer_only")],
  ])("in a project %s", (_, a) => {
    test.each(requests)("gives the server's build to %s", async (_, items) => {
      const { install, contents, warnings } = await setUp({ a, user: needing({ project: "a" }) });
      await install(items);
      expect([contents()["a-1.jar"], warnings()]).toEqual(["server_only", []]);
    });
  });

  test("replaces a client's build that another mod asks for", async () => {
    const { install, contents } = await setUp({
      a: builds("server_only", "client_only"),
      user: needing({ version: "a-v2" }),
    });
    await install(["user"]);
    expect(contents()["a-1.jar"]).toBe("server_only");
  });

  test("is only a warning for a version that the config pins", async () => {
    const { install, names, warnings } = await setUp({ a: builds("client_only") });
    await install([{ modrinth: "a", version: "a-v1" }]);
    expect([names(), warnings()]).toEqual([["a-1.jar"], [expect.stringContaining("for clients only")]]);
  });

  test("refuses a mod that has stopped running on servers", async () => {
    const versions = [
      { environment: "client_and_server", gameVersions: ["1.20"] },
      { environment: "client_only" },
    ];
    const { install } = await setUp({ a: { versions } });
    await expect(install(["a"])).rejects.toThrow("a does not run on a server");
  });
});
