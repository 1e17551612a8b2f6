import { chmodSync, mkdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { zip } from "./archives.ts";
import { checksum, contentsOf, modeOf, modsHarness, pathsIn, whenStale } from "./harness.ts";

async function setUp(files) {
  const harness = await modsHarness(files);
  const store = join(harness.cache.path, "v1");
  let pods = 0;
  const pinned = (name) => ({ url: harness.url(name), sha256: checksum(files[name]) });
  /** A new Pod on the node: an empty target, and the shared cache. */
  const pod = async (items, settings) => {
    const to = `pod${pods++}`;
    const result = await harness.install({ to, items, cache: { ...harness.cache, ...settings } });
    return {
      from: result.items.map(({ from }) => from),
      contents: harness.contents(to),
      folder: result.folder,
    };
  };
  const entryOf = (name) => join(store, `sha256-${checksum(files[name])}`);
  return {
    ...harness,
    store,
    pod,
    pinned,
    entryOf,
    blobs: () => pathsIn(store).filter((name) => /^sha256-\w+$/.test(name)),
  };
}

test("a warm start makes no request, and a game that changes its copy does no harm", async () => {
  const { pod, pinned, url, server, entryOf } = await setUp({
    a: "A",
    b: "B",
    p: zip([{ path: "x", content: "X" }]),
  });
  const items = [pinned("a"), { url: url("b") }, { ...pinned("p"), extract: true }];
  for (const from of ["download", "cache", "cache"]) {
    const started = await pod(items);
    expect(started).toMatchObject({ from: [from, from, from], contents: { a: "A", b: "B", x: "X" } });
    expect([statSync(entryOf("a")).nlink, modeOf(started.folder, "a")]).toEqual([1, "644"]);
    writeFileSync(join(started.folder, "a"), "Z");
  }
  expect(server.requests).toHaveLength(3);
});

test.each([
  ["other bytes", (path) => writeFileSync(path, "Z")],
  ["a folder", (path) => mkdirSync(path)],
])("an entry that has become %s is noticed and replaced", async (_, corrupt) => {
  const { pod, pinned, entryOf, warnings } = await setUp({ a: "A" });
  await pod([pinned("a")]);
  rmSync(entryOf("a"));
  corrupt(entryOf("a"));
  expect(await pod([pinned("a")])).toMatchObject({ from: ["download"], contents: { a: "A" } });
  expect(warnings()).toEqual([expect.stringContaining("is corrupt")]);
  expect((await pod([pinned("a")])).from).toEqual(["cache"]);
});

test.each([
  ["is damaged", (text) => text.replace(checksum("A"), checksum("B"))],
  ["is cut short", (text) => text.slice(0, 20)],
  ["has another format", (text) => text.replace('"formatVersion":1', '"formatVersion":2')],
])("a note that %s is ignored", async (_, change) => {
  const { pod, pinned, url, store } = await setUp({ a: "A", b: "B" });
  await pod([{ url: url("a") }, pinned("b")]);
  const note = join(
    store,
    pathsIn(store).find((name) => name.endsWith(".json")),
  );
  writeFileSync(note, change(readFileSync(note, "utf8")));
  expect(await pod([{ url: url("a") }])).toMatchObject({ from: ["download"], contents: { a: "A" } });
});

describe("a cached URL with no checksum", () => {
  async function cached() {
    const harness = await setUp({ a: "A" });
    const item = { url: harness.url("a") };
    await harness.pod([item]);
    return { ...harness, item, stalePod: async () => harness.pod([item], await whenStale(harness.cache)) };
  }

  test("is revalidated when stale", async () => {
    const { stalePod, server } = await cached();
    expect((await stalePod()).from).toEqual(["cache"]);
    expect(server.requests[1].headers["if-none-match"]).toBeDefined();
  });

  test("is never shared across credentials", async () => {
    const { pod, item } = await cached();
    expect((await pod([{ ...item, headers: { tenant: "other" } }])).from).toEqual(["download"]);
  });

  test("is downloaded again once it has changed, and the new file is cached", async () => {
    const { stalePod, server } = await cached();
    server.files.a = "new";
    expect(await stalePod()).toMatchObject({ from: ["download"], contents: { a: "new" } });
    expect(await stalePod()).toMatchObject({ from: ["cache"], contents: { a: "new" } });
  });

  test("is used with a warning while the server is down", async () => {
    const { stalePod, server, warnings } = await cached();
    server.files.a = () => ({ status: 503 });
    expect(await stalePod()).toMatchObject({ from: ["cache"], contents: { a: "A" } });
    expect(warnings()).toEqual([expect.stringContaining("a newer a, so the cached copy is used")]);
  });
});

test("evicts the least recently used entry", async () => {
  const files = Object.fromEntries(["a", "b", "c"].map((name) => [name, name.repeat(10_000)]));
  const { pod, pinned, blobs, store } = await setUp(files);
  for (const name of ["a", "b", "a", "c"]) {
    await pod([pinned(name)], { maxSize: "25kB" });
    // File times are coarse, so let a minute go by between two Pods.
    for (const entry of pathsIn(store).map((each) => join(store, each))) {
      const earlier = statSync(entry).mtimeMs / 1000 - 60;
      utimesSync(entry, earlier, earlier);
    }
  }
  expect(blobs()).toEqual([files.a, files.c].map((content) => `sha256-${checksum(content)}`).sort());
});

test("a file larger than the cache is not cached, and evicts nothing", async () => {
  const { pod, pinned, blobs, warnings } = await setUp({ a: "A", huge: "h".repeat(30_000) });
  for (const name of ["a", "huge"]) await pod([pinned(name)], { maxSize: "25kB" });
  expect(blobs()).toEqual([`sha256-${checksum("A")}`]);
  expect(warnings()).toEqual([expect.stringContaining("huge is not cached")]);
});

test("removes what a killed writer left, but not a live writer's file or a stranger's", async () => {
  const { pod, store } = await setUp({});
  await pod([]);
  for (const name of ["dead.tmp", "live.tmp", "README"]) writeFileSync(join(store, name), "x");
  for (const name of ["dead.tmp", "README"]) utimesSync(join(store, name), 1, 1);
  await pod([], { maxSize: "1B" });
  expect(pathsIn(store)).toEqual(["README", "live.tmp"]);
});

test("a cache that cannot be used costs one warning", async () => {
  const { pod, pinned, cache, warnings } = await setUp({ a: "A", b: "B" });
  writeFileSync(cache.path, "a file");
  expect((await pod([pinned("a"), pinned("b")])).contents).toEqual({ a: "A", b: "B" });
  expect(warnings()).toEqual([expect.stringContaining("the cache is not fully usable")]);
});

test("Pods that write and evict at once all get whole files, and leave the cache open to other users", async () => {
  const files = Object.fromEntries([..."abcdefgh"].map((name) => [name, name.repeat(300_000)]));
  const { startStep, pinned, cache, folder, store, blobs } = await setUp(files);
  mkdirSync(cache.path);
  chmodSync(cache.path, 0o1777);
  const step = { items: Object.keys(files).map(pinned), cache: { ...cache, maxSize: "1MB" } };
  const pods = ["p1", "p2", "p3", "p4"];
  for (const { code, logs } of await Promise.all(pods.map((name) => startStep(step, name).ended))) {
    expect([code, logs.filter(({ level }) => level !== "info")]).toEqual([0, []]);
  }
  for (const name of pods) expect(contentsOf(join(folder, name, "mods"))).toEqual(files);
  expect(blobs().length).toBeLessThanOrEqual(3);
  expect(blobs().map((name) => `sha256-${checksum(readFileSync(join(store, name)))}`)).toEqual(blobs());
  expect([modeOf(store), modeOf(store, blobs()[0])]).toEqual(["777", "444"]);
  expect(pathsIn(store).filter((name) => name.endsWith(".tmp"))).toEqual([]);
});

describe("AGONES_INIT_MOD_CACHE", () => {
  test("gives a cache to a step that has none", async () => {
    const { install, pinned, env, cache } = await setUp({ a: "A" });
    env.AGONES_INIT_MOD_CACHE = cache.path;
    await install({ to: "first", items: [pinned("a")] });
    expect((await install({ items: [pinned("a")] })).items).toMatchObject([{ from: "cache" }]);
  });

  test("keeps the step's other cache settings", async () => {
    const { install, pinned, env, cache, warnings } = await setUp({ a: "AA" });
    env.AGONES_INIT_MOD_CACHE = cache.path;
    await install({ items: [pinned("a")], cache: { maxSize: "1B" } });
    expect(warnings()).toEqual([expect.stringContaining("larger than cache.maxSize")]);
  });

  test("gives way to the step's own path", async () => {
    const { pod, pinned, env, folder, blobs } = await setUp({ a: "A" });
    env.AGONES_INIT_MOD_CACHE = join(folder, "other");
    await pod([pinned("a")]);
    expect([blobs().length, pathsIn(env.AGONES_INIT_MOD_CACHE)]).toEqual([1, []]);
  });
});
