import { join } from "node:path";
import { startWorkshop } from "../../../../test/doubles/workshop.ts";
import { closedAfterTest } from "../../../../test/support/clean-up.ts";
import { modeOf, modsHarness, pathsIn, whenStale } from "./harness.ts";

async function setUp(items) {
  const harness = await modsHarness();
  const steam = closedAfterTest(await startWorkshop(items));
  const steamcmd = steam.installSteamcmd(harness.folder);
  const install = (list, { workshop, ...step } = {}) =>
    harness.install({
      workshop: { appId: 730, apiUrl: steam.url, steamcmd, ...workshop },
      items: list,
      ...step,
    });
  return { ...harness, steam, install };
}

const map = (name) => ({ filename: `mymaps\\${name}.bsp`, content: name });

test("expands nested collections, cycles included, and installs each item once", async () => {
  const { install, contents, steam } = await setUp({
    1: { children: ["2", "11", "13"] },
    2: { children: ["1", "11", "18446744073709551615", "3"] },
    3: { children: [] },
    11: { ...map("dust"), title: "Dust" },
    13: { banned: true },
    "18446744073709551615": { filename: "../../../nuke.bsp", content: "nuke" },
  });
  const { items } = await install([{ collection: 1 }, { workshop: 11, to: "maps", flat: true }], {
    workshop: { exclude: [13] },
  });
  expect(contents()).toEqual({ "maps/dust.bsp": "dust", "18446744073709551615/nuke.bsp": "nuke" });
  expect(items).toMatchObject([
    { source: "workshop", id: "11", name: "Dust", version: "1700000000" },
    { id: "18446744073709551615", collection: "2" },
  ]);
  expect(steam.cdn.requests).toHaveLength(2);
});

test("reports every unusable item at once, and downloads nothing", async () => {
  const { install, steam } = await setUp({
    1: { children: ["11", "12"] },
    2: { children: ["11"] },
    11: map("good"),
    12: { title: "Cheat", banned: true },
    13: { ...map("tf"), appId: 440 },
    15: map("rival"),
  });
  const items = [{ collection: 1 }, { collection: 9 }, ...[2, 13, 14, 15].map((workshop) => ({ workshop }))];
  const { message } = await install(items, {
    conflicts: [
      [11, 15],
      [11, 99],
    ],
  }).catch((error) => error);
  expect(message.split("\n- ").slice(1)).toEqual([
    "the Workshop collection 9 does not exist, is private or is empty; correct or remove the item",
    "the Workshop item 2 is a collection, which is written as { collection: 2 }; correct or remove the item",
    "the Workshop item 13 is for app 440, but workshop.appId is 730; correct or remove the item",
    "the Workshop item 14 does not exist, or is not public; correct or remove the item",
    'the Workshop item 12 "Cheat" in the collection 1 is banned; add it to workshop.exclude to leave it out',
    "the Workshop item 15 and the Workshop item 11 are listed under conflicts; keep only one",
  ]);
  expect(steam.cdn.requests).toEqual([]);
});

test("a warm start asks nothing of Steam and needs no steamcmd", async () => {
  const { install, contents, steam, cache, output, folder } = await setUp({
    11: map("dust"),
    12: { files: { "maps/a.vpk": "a", "@b.txt": "b" } },
    13: { files: { "c.vpk": "c" } },
  });
  const items = [11, 12, 13].map((workshop) => ({ workshop }));
  await install(items, { cache });
  const expected = { "11/dust.bsp": "dust", "12/maps/a.vpk": "a", "12/@b.txt": "b", "13/c.vpk": "c" };
  expect(contents()).toEqual(expected);
  expect([modeOf(output, "mods/12/maps"), modeOf(output, "mods/12/maps/a.vpk")]).toEqual(["755", "644"]);
  expect(steam.steamcmdRuns.map((args) => args.slice(2).join(" "))).toEqual([
    "+login anonymous +workshop_download_item 730 12 +workshop_download_item 730 13 +quit",
  ]);

  const requests = steam.requests.length;
  const warm = await install(items, { cache, to: "warm", workshop: { steamcmd: join(folder, "absent") } });
  expect(contents("warm")).toEqual(expected);
  expect(warm.items.map(({ from }) => from)).toEqual(["cache", "cache", "cache"]);
  expect([steam.requests.length, steam.cdn.requests.length]).toEqual([requests, 1]);
});

test("a rerun fetches only the item that its author has updated", async () => {
  const { install, contents, steam } = await setUp({ 11: map("old"), 12: { files: { a: "a" } } });
  await install([{ workshop: 11 }, { workshop: 12 }]);
  steam.items[11] = { ...map("new"), updated: 1_800_000_000 };
  const { items } = await install([{ workshop: 11 }, { workshop: 12 }]);
  expect(items.map(({ from }) => from)).toEqual(["download", "target"]);
  expect(contents()).toEqual({ "11/new.bsp": "new", "12/a": "a" });
});

test("retries only the item at which steamcmd timed out", async () => {
  const { install, contents, steam } = await setUp({
    12: { files: { a: "a" } },
    13: { files: { b: "b" }, steamcmdFailures: ["Timeout"] },
  });
  steam.faults.push({ json: { response: {} } });
  await install([{ workshop: 12 }, { workshop: 13 }], { retries: 2 });
  expect(contents()).toEqual({ "12/a": "a", "13/b": "b" });
  expect(steam.steamcmdRuns[1].slice(4)).toEqual(["+workshop_download_item", "730", "13", "+quit"]);
});

test.each([
  ["spells its folder SteamApps", () => "SteamApps"],
  ["ignores force_install_dir", (folder) => join(folder, "home/steamapps")],
])("finds the item where a steamcmd that %s put it", async (_, library) => {
  const { install, contents, steam, folder } = await setUp({ 12: { files: { a: "a" } } });
  steam.installSteamcmd(folder, library(folder));
  for (const to of ["first", "second"]) {
    await install([{ workshop: 12 }], { to });
    expect(contents(to)).toEqual({ "12/a": "a" });
  }
});

test("an item at which steamcmd prints Failure gets one more try, in a clean folder", async () => {
  const { install, contents, steam } = await setUp({
    12: { files: { a: "a" } },
    13: { files: { b: "b" }, steamcmdFailures: ["Failure"] },
  });
  await install([{ workshop: 12 }, { workshop: 13 }]);
  expect(contents()).toEqual({ "12/a": "a", "13/b": "b" });
  const [first, second] = steam.steamcmdRuns;
  expect(second.slice(4)).toEqual(["+workshop_download_item", "730", "13", "+quit"]);
  expect(second[1]).not.toBe(first[1]);
});

test("a second failure that steamcmd only prints fails the step, and leaves no file", async () => {
  const { install, target } = await setUp({
    12: { files: { a: "a" }, steamcmdFailures: ["Failure", "Failure"] },
  });
  await expect(install([{ workshop: 12 }], { retries: 3 })).rejects.toThrow(
    /item 12: steamcmd could not download it \(Failure\).*anonymous/,
  );
  expect(pathsIn(target)).toEqual([]);
});

test("says that an item needs steamcmd when the image has none", async () => {
  const { install, folder } = await setUp({ 12: { files: { a: "a" } } });
  await expect(
    install([{ workshop: 12 }], { workshop: { steamcmd: join(folder, "absent") } }),
  ).rejects.toThrow(/no URL for the Workshop item 12, so steamcmd is needed.*use an init image that has it/);
});

test.each([
  ["download", "9B", 0],
  ["entries", 1, 1],
])("limits.%s applies to an item from steamcmd", async (key, limit, steamcmdRuns) => {
  const { install, steam, target } = await setUp({ 12: { files: { a: "12345", b: "12345" } } });
  await expect(install([{ workshop: 12 }], { limits: { [key]: limit } })).rejects.toThrow(
    `raise limits.${key}`,
  );
  expect(steam.steamcmdRuns).toHaveLength(steamcmdRuns);
  expect(pathsIn(target)).toEqual([]);
});

test("once an item is banned, an outage does not bring the cache's older answer back", async () => {
  const { install, steam, cache } = await setUp({ 11: map("dust") });
  const start = async () => install([{ workshop: 11 }], { cache: await whenStale(cache) });
  await start();
  steam.items[11].banned = true;
  await expect(start()).rejects.toThrow("is banned");
  steam.faults.push({ status: 503 });
  await expect(start()).rejects.toThrow("HTTP 503");
});
