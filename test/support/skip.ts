import { writeSync } from "node:fs";

/**
 * Wraps `test` or `describe`, so that it skips and prints why when this machine lacks something.
 *
 *     testIf(existsSync("/dev/full"), "needs /dev/full")("a full disk is reported", async () => { … });
 */
function skipUnless(define, isAvailable, reason) {
  if (isAvailable) return define;
  const announcing =
    (skip) =>
    (name, ...rest) => {
      // Jest does not show the names of skipped tests, and it would add a stack trace to a console message.
      writeSync(2, `SKIPPED "${name}": ${reason}\n`);
      skip(name, ...rest);
    };
  return Object.assign(announcing(define.skip), { each: (table) => announcing(define.skip.each(table)) });
}

export const testIf = (isAvailable, reason) => skipUnless(test, isAvailable, reason);
export const describeIf = (isAvailable, reason) => skipUnless(describe, isAvailable, reason);
