// How the cost of a run grows with its templates, steps and secrets.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runCommand } from "../support/measure.ts";
import { startSidecar } from "../support/sidecars.ts";

const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));

async function run(steps: object[], template = ""): ReturnType<typeof runCommand> {
  const folder = mkdtempSync(join(tmpdir(), "agones-growth-"));
  const sidecar = await startSidecar(undefined);
  try {
    writeFileSync(join(folder, "init.json"), JSON.stringify({ output: join(folder, "out"), steps }));
    writeFileSync(join(folder, "template"), template);
    const env = { ...sidecar.env, KEY: "0123456789abcdef0123456789abcdef" };
    return await runCommand(["run", "--config", join(folder, "init.json")], env);
  } finally {
    await sidecar.close();
    rmSync(folder, { recursive: true });
  }
}

export const cases = [
  {
    name: "lines of a template",
    usual: 4000,
    run: (size: number) =>
      run(
        [{ uses: "render", files: [{ from: "template", to: "game.cfg" }] }],
        "port {{ ports.game }}\n".repeat(size),
      ),
  },
  {
    name: "steps",
    usual: 50,
    run: (size: number) =>
      run(times(size, (n) => ({ uses: "env", vars: { [`V${n}`]: "{{ ports.game }}" } }))),
  },
  {
    name: "random variables",
    usual: 100,
    run: (size: number) =>
      run([{ uses: "env", vars: Object.fromEntries(times(size, (n) => [`V${n}`, { random: 24 }])) }]),
  },
  {
    name: "player tokens",
    usual: 100,
    run: (size: number) =>
      run([{ uses: "player-tokens", masterKey: { env: "KEY" }, tokens: { count: size } }]),
  },
];
