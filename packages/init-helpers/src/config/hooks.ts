import type { ConfiguredStep } from "../core/configured-step.ts";

export const HOOK_NAMES = ["onAllocation", "beforeShutdown", "afterExit"] as const;

export type HookName = (typeof HOOK_NAMES)[number];

/** The groups of steps of each hook that the monitor section has. */
export type Hooks = ReadonlyMap<HookName, ConfiguredStep[][]>;

export function hookSteps(hooks: Hooks): ConfiguredStep[] {
  return [...hooks.values()].flat(2);
}
