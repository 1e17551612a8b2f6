// Times each input that users can make large, at its usual size and at ten times that.
// Run with `npx tsx bench/growth.ts [WORD]`, after a build. WORD picks the cases whose name has it.
import { readdirSync } from "node:fs";
import { median } from "./support/measure.ts";

const ROUNDS = 3;

/** A cost that is linear gives at most 10, since start-up is paid once. The rest allows for noise. */
const MAX_RATIO = 12;

interface Cost {
  ms: number;
  peakMiB: number;
}

interface Case {
  name: string;
  usual: number;
  run(size: number): Promise<Cost>;
}

async function measure({ run }: Case, size: number): Promise<Cost> {
  const costs: Cost[] = [];
  for (let round = 0; round < ROUNDS; round++) costs.push(await run(size));
  return { ms: median(costs.map(({ ms }) => ms)), peakMiB: median(costs.map(({ peakMiB }) => peakMiB)) };
}

const describe = ({ ms, peakMiB }: Cost): string => `${ms.toFixed(0)} ms, ${peakMiB.toFixed(0)} MiB`;

console.log("| Input | Usual size | Cost | At ten times | Time ratio |\n| --- | --: | --: | --: | --: |");
for (const file of readdirSync(new URL("growth", import.meta.url))) {
  const { cases }: { cases: Case[] } = await import(`./growth/${file}`);
  for (const each of cases.filter(({ name }) => name.includes(process.argv[2] ?? ""))) {
    const [usual, large] = [await measure(each, each.usual), await measure(each, 10 * each.usual)];
    const ratio = large.ms / usual.ms;
    console.log(
      `| ${each.name} | ${each.usual} | ${describe(usual)} | ${describe(large)} | ${ratio.toFixed(1)} |`,
    );
    if (ratio > MAX_RATIO) process.exitCode = 1;
  }
}
