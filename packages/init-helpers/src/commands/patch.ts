import { defineCommand } from "../cli/command.ts";
import { print } from "../cli/main.ts";
import { MAX_MANIFEST_BYTES } from "../manifest/limits.ts";
import { parseOrder, patchManifests } from "../manifest/patch/patch-manifests.ts";
import { locate, type PatchStage, stageError } from "../manifest/patch/place.ts";
import { abandonOnAbort } from "../support/deadline.ts";
import { configError, messageOf } from "../support/errors.ts";
import { whileWaiting } from "../support/log.ts";
import { displayName, readTextArgument } from "../support/text-file.ts";

export const command = defineCommand({
  help: `Usage: agones-init patch [FILE] --patch FILE [--order prepend|append]

Applies a strategic merge patch to the object with its kind and name, and prints every document.

  FILE           YAML or JSON manifests (default: -, standard input)
  --patch FILE   one patch, or several as documents
  --order ORDER  prepend: a new item goes first, or after the existing item that the patch names before it,
                 as in kubectl (default). append: it goes last

Example:
  agones-init patch fleet.yaml --patch add-init.yaml | kubectl apply -f -`,
  flags: { patch: { type: "string" }, order: { type: "string" } },
  takes: "files",
  async run({ flags, files, session, signal }) {
    const [file = "-", ...extra] = files;
    const order = parseOrder(flags.order, "--order");
    if (flags.patch === undefined) throw usageError("name the patch with --patch FILE.");
    if (extra.length > 0) throw usageError(`patch takes one manifest file, not ${files.length}.`);
    if (files.length === 0 && process.stdin.isTTY) throw usageError("name a manifest file, or pipe one in.");
    if (file === "-" && flags.patch === "-") throw usageError("only one of the files can be standard input.");

    const read = (stage: PatchStage, path: string): Promise<string> => {
      const reading = readTextArgument(path, MAX_MANIFEST_BYTES).catch((error: unknown) => {
        throw stageError(stage, messageOf(error), error);
      });
      return whileWaiting(session.log, () => displayName(path), abandonOnAbort(reading, signal));
    };
    const { output, notes } = patchManifests(await read("base", file), await read("patch", flags.patch), {
      order,
      file: displayName(file),
      patchFile: displayName(flags.patch),
    });
    for (const note of notes) session.log.warn(`${locate(note)}: ${note.message}`);
    print(output);
    return 0;
  },
});

function usageError(problem: string): Error {
  return configError(`${problem} See "agones-init patch --help".`);
}
