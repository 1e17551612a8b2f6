import { start } from "./support/commands.ts";
import { repository } from "./support/folders.ts";

const RELEASED = `## sdk
exports: A, B
interface A {
    close(): void;
}
interface B {
    close(): void;
}
## commands
agones-init run --config --output
## config keys
step.uses (required)
step.name
step.uses = env | ports
`;

async function missingAfter(before, after) {
  const script = `import { missingFrom } from "./scripts/api-compare.mjs";
    console.log(JSON.stringify(missingFrom(process.env.CURRENT, process.env.RELEASED)));`;
  const env = { RELEASED, CURRENT: RELEASED.replace(before, after) };
  const run = await start(process.execPath, ["--input-type=module", "-e", script], { cwd: repository, env })
    .ended;
  return JSON.parse(run.stdout);
}

test.each([
  ["a new export", "A, B", "A, AA, B", []],
  ["a new flag", "--config", "--config --dry-run", []],
  ["a new value", "env |", "env | http |", []],
  ["a key that becomes optional", " (required)", "", []],
  ["a removed export", "A, B", "A", ["sdk: exports: B"]],
  ["a removed member", "    close(): void;\n", "", ["sdk: interface A: close(): void;"]],
  ["a removed flag", " --output", "", ["commands: agones-init run --output"]],
  ["a removed value", " | ports", "", ["config keys: step.uses = ports"]],
  ["a key that becomes required", "step.name", "step.name (required)", ["config keys: step.name"]],
])("the comparison with the released API judges %s", async (_, before, after, missing) => {
  expect(await missingAfter(before, after)).toEqual(missing);
});
