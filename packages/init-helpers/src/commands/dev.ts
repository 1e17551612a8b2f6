import { createHash } from "node:crypto";
import { realpathSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { findSidecar } from "#sdk";
import { type LocalSidecarOptions, startLocalSidecar } from "#sdk/testing";
import { defineCommand } from "../cli/command.ts";
import { runInForeground } from "../cli/foreground.ts";
import { print } from "../cli/main.ts";
import { DEV_UID } from "../core/sidecar.ts";
import { shellQuote } from "../output/env-file.ts";
import { abandonOnAbort, sleep } from "../support/deadline.ts";
import { configError, messageOf } from "../support/errors.ts";

export const command = defineCommand({
  help: `Usage: agones-init dev [--gameserver FILE] [-- COMMAND...]

Starts a local mock of the Agones sidecar, so that no cluster is needed.

With COMMAND, it listens on free ports, sets the AGONES_SDK_* variables, and exits when COMMAND does.
Without COMMAND, it listens on the default ports, prints the variables, and runs until it is stopped.

  --gameserver FILE  a GameServer or Fleet manifest to serve (default: a built-in GameServer)

Example:
  agones-init dev -- agones-init run --output out`,
  flags: { gameserver: { type: "string" } },
  takes: "command",
  async run({ flags, command, session: { log }, signal }) {
    const options = portOptions(command.length > 0);
    if (flags.gameserver !== undefined) {
      const { readGameServerFile } = await import("../dev/game-server-file.ts");
      options.gameServer = await abandonOnAbort(readGameServerFile(flags.gameserver), signal);
    }
    options.gameServer = { uid: stableUid(options.gameServer?.name), ...options.gameServer };
    const sidecar = await startLocalSidecar(options).catch((error: unknown) => {
      const fix = "choose other ports with AGONES_SDK_GRPC_PORT and AGONES_SDK_HTTP_PORT";
      throw configError(`cannot start the local sidecar (${messageOf(error)}); ${fix}`, error);
    });
    try {
      const { grpcPort, httpPort, gameServer, env } = sidecar;
      log.info(
        `a local sidecar serves the GameServer "${gameServer.name}" on gRPC port ${grpcPort} and HTTP port ${httpPort}`,
      );
      signal.throwIfAborted();
      if (command.length > 0)
        return await runInForeground(
          withOwnCommands(command),
          { ...process.env, ...env, [DEV_UID]: gameServer.uid },
          log,
        );
      for (const [name, value] of Object.entries(env)) print(`export ${name}=${value}`);
      print(`export ${DEV_UID}=${shellQuote(gameServer.uid)}`);
      await sleep(Number.POSITIVE_INFINITY, signal);
      return 0;
    } finally {
      await sidecar.close();
    }
  },
});

/** If each run had a new UID, each would leave a Steam account behind that `release` cannot find. */
function stableUid(name: string | undefined): string {
  const hex = createHash("sha256")
    .update(JSON.stringify([hostname(), process.cwd(), name]))
    .digest("hex");
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");
}

/** A port that the environment names is always used. */
function portOptions(preferFreePorts: boolean): LocalSidecarOptions {
  const portOf = (transport: "grpc" | "http"): number | undefined => {
    const named = process.env[`AGONES_SDK_${transport.toUpperCase()}_PORT`]?.trim();
    return named || !preferFreePorts ? findSidecar({ transport }).endpoints[0]?.port : undefined;
  };
  try {
    return { grpcPort: portOf("grpc"), httpPort: portOf("http") };
  } catch (error) {
    throw configError(messageOf(error), error);
  }
}

/** Our own commands run from this installation, which need not be on PATH. */
function withOwnCommands(command: string[]): string[] {
  const [program, ...args] = command;
  if (program !== "agones-init" && program !== "agones-wait") return command;
  return [process.execPath, join(dirname(realpathSync(process.argv[1] ?? "")), `${program}.cjs`), ...args];
}
