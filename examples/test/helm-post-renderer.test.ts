import { readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "yaml";
import { AGONES_INIT, start } from "../../test/support/commands.ts";
import { repository, temporaryFolder } from "../../test/support/folders.ts";
import { testIf } from "../../test/support/skip.ts";

const EXAMPLE = join(repository, "examples/helm-post-renderer");
const { TEST_HELM3, TEST_HELM4 } = process.env;
const testWithHelm3 = testIf(TEST_HELM3, "set TEST_HELM3 to the path of Helm 3");
const testWithHelm4 = testIf(TEST_HELM4, "set TEST_HELM4 to the path of Helm 4");
const read = (name) => readFileSync(join(EXAMPLE, name), "utf8");

/** Runs programs in the example's folder, with agones-init on PATH and a home of their own. */
function workstation() {
  const home = temporaryFolder();
  symlinkSync(AGONES_INIT, join(home, "agones-init"));
  const env = {
    HOME: home,
    KUBECONFIG: "/dev/null",
    PATH: `${home}:${dirname(process.execPath)}:/usr/bin:/bin`,
  };
  return async (program, args, input) => {
    const run = await start(program, args, { cwd: EXAMPLE, env, input }).ended;
    expect(run).toMatchObject({ code: 0, stderr: "" });
    return run.stdout;
  };
}

function expectPatched(manifest) {
  const { initContainers, containers } = parse(manifest).spec.template.spec.template.spec;
  const expected = ["fetch-maps", "agones-init", "warm-cache"];
  expect(initContainers.map(({ name }) => name).filter((name) => expected.includes(name))).toEqual(expected);
  expect(containers).toMatchObject([{ image: "my-game:1.0", volumeMounts: [{ name: "agones-init" }] }]);
}

test("the plugin's command filters the chart's manifests", async () => {
  const [{ command, args }] = parse(read("agones-patch/plugin.yaml")).runtimeConfig.platformCommand;
  expectPatched(
    await workstation()(command, [...args, "--patch=patch.yaml"], read("chart/templates/fleet.yaml")),
  );
});

testWithHelm3("Helm 3 runs the command as a post-renderer", async () => {
  const args =
    "template chart --post-renderer agones-init --post-renderer-args patch --post-renderer-args --patch=patch.yaml";
  expectPatched(await workstation()(TEST_HELM3, args.split(" ")));
});

testWithHelm4("Helm 4 runs the plugin as a post-renderer", async () => {
  const run = workstation();
  await run(TEST_HELM4, ["plugin", "install", "./agones-patch"]);
  const args = "template chart --post-renderer agones-patch --post-renderer-args --patch=patch.yaml";
  expectPatched(await run(TEST_HELM4, args.split(" ")));
});
