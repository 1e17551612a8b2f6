import { closeSync, constants, openSync, writeSync } from "node:fs";
import { Session } from "../pipeline/session.ts";
import { codeOf } from "../support/errors.ts";
import { parseArguments } from "./arguments.ts";
import type { Command, FlagSpecs, FlagValues } from "./command.ts";
import { trapStopSignals } from "./signals.ts";

/** Set by the build. */
declare const PACKAGE_VERSION: string;

/** Kubernetes keeps no more. */
const TERMINATION_LOG_BYTES = 4096;

export interface Selection {
  /** The command as the user typed it. */
  name: string;
  command: Command;
  args: string[];
}

/** Runs a command as the whole process: arguments, signals, errors and the exit code. */
export function main(select: () => Selection | Promise<Selection>): void {
  const session = new Session();
  const stop = trapStopSignals();
  const report = (error: unknown): number => {
    const { message, exitCode } = session.safeError(error);
    session.log.error(message);
    writeTerminationLog(message);
    return stop.exitCode() ?? exitCode;
  };
  // Node's own report would print a stack trace, and any secret inside the error. A closed pipe is no crash.
  process.on("uncaughtException", (error) => {
    if (codeOf(error) !== "EPIPE") process.exit(report(error));
  });

  async function run(): Promise<number> {
    const { name, command, args } = await select();
    const { flags, ...rest } = await parseArguments(name, command, args);
    if (flags.help || flags.version) {
      print(flags.help ? command.help : PACKAGE_VERSION);
      return 0;
    }
    return command.run({ ...rest, flags: flags as FlagValues<FlagSpecs>, session, signal: stop.signal });
  }
  void run().catch(report).then(exit);
}

/** Writes a result to standard output, ending it with a newline. */
export function print(text: string): void {
  process.stdout.write(text === "" || text.endsWith("\n") ? text : `${text}\n`);
}

/** Lets pending output drain, but waits for nothing else that is still open. */
function exit(code: number): void {
  const pending = [process.stderr, process.stdout].find(
    (stream) => stream.writableLength > 0 && !stream.destroyed,
  );
  if (pending) pending.write("", () => setImmediate(exit, code));
  else process.exit(code);
}

/** `kubectl describe pod` shows this file. Outside Kubernetes it is absent, and is not made. */
function writeTerminationLog(message: string): void {
  const path = process.env.AGONES_INIT_TERMINATION_LOG || "/dev/termination-log";
  try {
    const descriptor = openSync(path, constants.O_WRONLY | constants.O_TRUNC);
    writeSync(descriptor, Buffer.from(`${message}\n`).subarray(0, TERMINATION_LOG_BYTES));
    closeSync(descriptor);
  } catch {
    // The message is in the log already.
  }
}
