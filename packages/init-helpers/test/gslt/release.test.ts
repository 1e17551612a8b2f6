import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { selfSigned } from "../../../../test/doubles/certificates.ts";
import { eresult } from "../../../../test/doubles/steam.ts";
import { agonesInit } from "../../../../test/support/commands.ts";
import { temporaryFolder } from "../../../../test/support/folders.ts";
import { loadConfig } from "../../src/config/load-config.ts";
import { Session } from "../../src/core/session.ts";
import { releaseSteps } from "../../src/pipeline/release.ts";
import { API_KEY, startFleet } from "./fleet.ts";

/** Two running servers, of which `game` is to be released. */
async function start() {
  const fleet = await startFleet();
  const [game, neighbour] = [await fleet.pod(), await fleet.pod()];
  const [mine, theirs] = [await game.acquire(), await neighbour.acquire()];
  const command = (...flags) => game.command(["release", "--config", "init.json", ...flags]);
  const inProcess = async (gameServer, config = "init.json") =>
    releaseSteps({
      groups: (await loadConfig(join(game.folder, config))).groups,
      session: new Session({ output: game.output, env: game.env, log: (entry) => game.logs.push(entry) }),
      signal: new AbortController().signal,
      gameServer,
    });
  const tamper = (content) => writeFileSync(join(game.output, "agones.json"), content);
  return { ...fleet, game, neighbour, mine, theirs, command, inProcess, tamper };
}

test("deletes this server's account with the sidecar gone, and can run twice", async () => {
  const { game, theirs, command, ids, steam } = await start();
  await game.sidecar.stop();
  expect(await command()).toMatchObject({
    code: 0,
    messages: expect.stringContaining("deleted Steam account"),
  });
  expect(steam.calls.slice(4)).toEqual(["GetAccountList", "DeleteAccount"]);
  expect(await command()).toMatchObject({
    code: 0,
    messages: expect.stringContaining("has no Steam account"),
  });
  expect(ids()).toEqual([theirs.steamId]);
});

test("goes by the sidecar when run left nothing, and says so when it has neither", async () => {
  const { game, theirs, command, inProcess, ids } = await start();
  rmSync(game.output, { recursive: true });
  await expect(inProcess()).rejects.toThrow(/cannot tell which GameServer this is/);
  expect([(await command()).code, ids()]).toEqual([0, [theirs.steamId]]);
});

test("a changed agones.json cannot make it delete a neighbour's account", async () => {
  const { game, neighbour, mine, theirs, inProcess, tamper, ids } = await start();
  tamper(neighbour.read("agones.json"));
  await expect(inProcess()).rejects.toThrow(/is kept, since agones.env does not hold its token/);
  expect(ids()).toEqual([mine.steamId, theirs.steamId]);
  await inProcess(game.sidecar.gameServer);
  expect(ids()).toEqual([theirs.steamId]);
});

test("a damaged agones.json matters only when the GameServer is not known", async () => {
  const { game, theirs, inProcess, tamper, ids } = await start();
  tamper("{");
  await expect(inProcess()).rejects.toThrow(/is not JSON/);
  await inProcess(game.sidecar.gameServer);
  expect(ids()).toEqual([theirs.steamId]);
});

test("keeps an account whose memo has been changed", async () => {
  const { steam, inProcess } = await start();
  steam.accounts[0].memo = "taken over by hand";
  await inProcess();
  expect(steam.accounts).toHaveLength(2);
});

test("still finds the account after the cluster's CA has changed", async () => {
  const { cluster, theirs, inProcess, ids } = await start();
  writeFileSync(join(cluster.env.AGONES_INIT_SERVICE_ACCOUNT_DIR, "ca.crt"), cluster.ca + selfSigned().cert);
  await inProcess();
  expect(ids()).toEqual([theirs.steamId]);
});

test("a refused delete is an error only if the account is still there", async () => {
  const { steam, theirs, inProcess, ids } = await start();
  steam.fault(
    "DeleteAccount",
    () => eresult(15),
    (serve) => serve() && serve(),
  );
  await expect(inProcess()).rejects.toThrow(/step "gslt": .*EResult 15/);
  await inProcess();
  expect(ids()).toEqual([theirs.steamId]);
});

test("steps are released side by side, and one's failure does not stop another", async () => {
  const { game, steam, files, theirs, inProcess, ids } = await start();
  const [step] = JSON.parse(files["init.json"]).steps;
  const steps = [{ ...step, name: "slow", scope: "tv" }, step];
  writeFileSync(join(game.folder, "two.json"), JSON.stringify({ steps }));
  const bothAsked = [];
  const meet = (serve) =>
    new Promise((answer) => {
      if (bothAsked.push(() => answer(serve())) === 2) for (const reply of bothAsked) reply();
    });
  steam.fault("GetAccountList", meet, meet);
  await inProcess(undefined, "two.json");
  expect(ids()).toEqual([theirs.steamId]);

  await game.acquire();
  steps[0].apiKey = { env: "UNSET" };
  writeFileSync(join(game.folder, "two.json"), JSON.stringify({ steps }));
  await expect(inProcess(undefined, "two.json")).rejects.toThrow(/step "slow": .*UNSET is not set/);
  expect(ids()).toEqual([theirs.steamId]);
});

test("exits 124 when Steam hangs, and 2 with no config", async () => {
  const { game, steam, command } = await start();
  steam.fault("GetAccountList", () => undefined);
  expect((await command("--timeout", "500ms")).code).toBe(124);
  expect(await game.command(["release"])).toMatchObject({
    code: 2,
    messages: expect.stringContaining("--config"),
  });
});

test("under dev, a second try adopts the account, and release finds it", async () => {
  const { steam, files } = await startFleet();
  const [here, elsewhere] = [temporaryFolder(files), temporaryFolder(files)];
  const accountsAfter = async (command, cwd) => {
    const args = ["dev", "--", "agones-init", command, "--config", "init.json"];
    expect((await agonesInit(args, { cwd, env: { STEAM_API_KEY: API_KEY } })).code).toBe(0);
    return steam.accounts.length;
  };
  expect([
    await accountsAfter("run", here),
    await accountsAfter("run", here),
    await accountsAfter("run", elsewhere),
    await accountsAfter("release", here),
  ]).toEqual([1, 1, 2, 1]);
});
