import type { StepSettings } from "../pipeline/step.ts";
import type { StepDefinition } from "./definition.ts";

interface Registration extends Pick<StepSettings, "timeout" | "retries"> {
  load(): Promise<{ definition: StepDefinition }>;
}

/** Every built-in step, loaded only when used, with its defaults where they are not the usual ones. */
export const registry = {
  ports: { load: () => import("./ports.ts") },
  metadata: { load: () => import("./metadata.ts") },
  gslt: { load: () => import("./gslt/index.ts"), timeout: "3m", retries: 20 },
  env: { load: () => import("./env.ts") },
  validate: { load: () => import("./validate/index.ts") },
  counters: { load: () => import("./counters.ts") },
  lists: { load: () => import("./lists.ts") },
  render: { load: () => import("./render.ts") },
  proxy: { load: () => import("./proxy/index.ts"), retries: 5 },
  mods: { load: () => import("./mods/index.ts"), timeout: "9m", retries: 5 },
  "player-tokens": { load: () => import("./player-tokens.ts") },
  exec: { load: () => import("./exec.ts") },
} satisfies Record<string, Registration>;

export type StepKind = keyof typeof registry;

export function registrationOf(uses: StepKind): Registration {
  return registry[uses];
}
