import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { agonesInit } from "../../../../test/support/commands.ts";
import { temporaryFolder } from "../../../../test/support/folders.ts";
import { fixturePath, SIDECAR } from "./helpers.ts";

const [base, patch, result] = ["", ".patch", ".result"].map((part) =>
  readFileSync(fixturePath(`fleet${part}.yaml`), "utf8"),
);
const run = (args, input, files) =>
  agonesInit(["patch", ...args], { input, cwd: temporaryFolder({ base, patch, ...files }) });

test.each([
  [["base", "--patch", "patch"], undefined],
  [["-", "--patch", "patch"], base],
  [["--patch", "patch"], base],
  [["base", "--patch", "-"], patch],
])("%j prints the result and nothing else", async (args, input) => {
  expect(await run(args, input)).toMatchObject({ code: 0, stdout: result, stderr: "" });
});

test("reads UTF-16 through a link", async () => {
  const cwd = temporaryFolder({ "..data/patch": Buffer.from(`\uFEFF${patch}`, "utf16le") });
  symlinkSync("..data/patch", join(cwd, "patch"));
  const input = Buffer.from(base, "utf16le");
  expect((await agonesInit(["patch", "--patch", "patch"], { cwd, input })).stdout).toBe(result);
});

describe("a new init container beside the sidecar", () => {
  const pod = (name) => `kind: Pod\nspec:\n  initContainers:\n    - { name: ${name}, image: x }\n`;
  const stdout = `${pod(SIDECAR)}    - { name: new, image: x }\n`;
  const args = ["--patch", "patch"];

  test("gets a note on stderr", async () => {
    expect(await run(args, pod(SIDECAR), { patch: pod("new") })).toMatchObject({
      code: 0,
      stdout,
      logs: [
        { level: "warn", message: expect.stringContaining("patch:3: spec.initContainers: new would come") },
      ],
    });
  });

  test("needs no note with --order append", async () => {
    expect(await run([...args, "--order", "append"], pod(SIDECAR), { patch: pod("new") })).toMatchObject({
      stdout,
      stderr: "",
    });
  });
});

test.each([
  [["base"], 2, "--patch FILE"],
  [["base", "base", "--patch", "patch"], 2, "one manifest file"],
  [["-", "--patch", "-"], 2, "only one"],
  [["base", "--patch", "patch", "--order", "last"], 2, "--order must be prepend or append"],
  [["missing", "--patch", "patch"], 2, "reading the base failed: cannot read missing"],
  [["base", "--patch", "missing"], 2, "reading the patch failed: cannot read missing"],
  [["--patch", "patch"], 1, "the merge failed: patch:1: nothing in standard input matches Fleet/arena"],
])("%j exits %i and prints no manifest", async (args, code, message) => {
  expect(await run(args, "kind: Pod")).toMatchObject({
    code,
    stdout: "",
    messages: expect.stringContaining(message),
  });
});
