import type { Command } from "../cli/command.ts";

interface Registration {
  summary: string;
  load(): Promise<{ command: Command }>;
}

/** The subcommands of `agones-init`, each loaded only when run. */
export const commands = new Map<string, Registration>([
  [
    "run",
    { summary: "wait for Agones, run the steps, write the output files", load: () => import("./run.ts") },
  ],
  [
    "release",
    {
      summary: "give back this GameServer's Steam account and proxy entry",
      load: () => import("./release.ts"),
    },
  ],
  ["reap", { summary: "delete what dead GameServers left behind", load: () => import("./reap.ts") }],
  [
    "dev",
    { summary: "run a command beside a local stand-in for the sidecar", load: () => import("./dev.ts") },
  ],
]);
