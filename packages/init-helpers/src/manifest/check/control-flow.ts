import type { ShellCommand } from "./shell.ts";

type Result = NonNullable<ShellCommand["loopsUntil"]>;

/** A pipeline, and the result of it that leads on. */
interface Condition {
  commands: ShellCommand[];
  result: Result;
}

interface Loop {
  /** Set while its head is read: the result that ends it. */
  endsOn: Result | undefined;
  isFor: boolean;
  /** As in `while true`. */
  endless: boolean;
  /** How many `if`s were open at its start. */
  depth: number;
  /** For each way out of its body, the one condition that leads there, if that is plain. */
  exits: (Condition | undefined)[];
}

const EXITS = new Set(["break", "exit", "return"]);
const CONSTANTS = new Map<string, Result>([
  ["true", "success"],
  [":", "success"],
  ["false", "failure"],
]);

/** Follows a script as it is read, and marks what its loops wait for and which jobs it waits for. */
export class ControlFlow {
  readonly #loops: Loop[] = [];
  /** For each open `if`, what its current branch depends on. */
  readonly #branches: (Condition | undefined)[] = [];
  #pipeline: Condition = { commands: [], result: "success" };
  /** What stands before the last `&&` or `||`. */
  #guard: Condition | undefined;
  /** The last list, unless it has several pipelines. */
  #lastList: Condition | undefined;
  #jobs: ShellCommand[][] = [];

  keyword(word: string): void {
    const loop = this.#loops.at(-1);
    if (word === "while" || word === "until" || word === "for") {
      const endsOn = word === "for" ? undefined : word === "until" ? "success" : "failure";
      this.#loops.push({
        endsOn,
        isFor: word === "for",
        endless: false,
        depth: this.#branches.length,
        exits: [],
      });
    } else if (word === "!") {
      this.#pipeline.result = opposite(this.#pipeline.result);
      if (loop?.endsOn) loop.endsOn = opposite(loop.endsOn);
    } else if (word === "do" && loop) loop.endsOn = undefined;
    else if (word === "done") markOnlyExit(this.#loops.pop());
    else if (word === "then") this.#branches.push(this.#lastList);
    else if (word === "elif" || word === "fi") this.#branches.pop();
    else if (word === "else") {
      const before = this.#branches.pop();
      this.#branches.push(before && { ...before, result: opposite(before.result) });
    }
  }

  /** Called at its first word. */
  command(command: ShellCommand): void {
    const [name = ""] = command.words;
    const loop = this.#loops.at(-1);
    this.#pipeline.commands.push(command);
    if (!loop || loop.isFor) return;
    command.loop = loop;
    command.loopsUntil = loop.endsOn;
    if (loop.endsOn) loop.endless = CONSTANTS.get(name) === opposite(loop.endsOn) && !this.#guard;
    else if (EXITS.has(name)) {
      const depth = this.#branches.length - loop.depth;
      const inBranch = depth === 1 && !this.#guard ? this.#branches.at(-1) : undefined;
      loop.exits.push(depth === 0 ? this.#guard : inBranch);
    }
  }

  /** `&&` or `||`. */
  operator(operator: string): void {
    const { commands, result } = this.#pipeline;
    this.#guard = { commands, result: operator === "&&" ? result : opposite(result) };
    this.#pipeline = { commands: [], result: "success" };
  }

  background(job: ShellCommand[]): void {
    for (const command of job) Object.assign(command, { background: true, detached: true });
    this.#jobs.push(job);
  }

  endOfList(): void {
    const [first] = this.#pipeline.commands;
    if (!first) return;
    // With an argument, `wait` may be for any one of the jobs.
    if (first.words[0] === "wait" && (first.words.length === 1 || this.#jobs.length === 1)) {
      for (const command of this.#jobs.flat()) command.detached = false;
      this.#jobs = [];
    }
    this.#lastList = this.#guard ? undefined : this.#pipeline;
    this.#guard = undefined;
    this.#pipeline = { commands: [], result: "success" };
  }
}

/** A loop with a second way out, such as a count of tries, need not wait for the first. */
function markOnlyExit(loop: Loop | undefined): void {
  const [exit] = loop?.endless && loop.exits.length === 1 ? loop.exits : [];
  for (const command of exit?.commands ?? []) if (command.loop === loop) command.loopsUntil = exit?.result;
}

function opposite(result: Result): Result {
  return result === "success" ? "failure" : "success";
}
