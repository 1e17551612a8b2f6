import type { Container } from "../container.ts";
import type { Pod } from "../pod.ts";
import type { Client } from "../sdk-use.ts";

export interface Problem {
  container?: Container;
  line: number;
  /** Completes "the container …", when there is one. It quotes no command or value: they may hold secrets. */
  cause: string;
  fix: string;
}

export type Rule = (pod: Pod, clients: Client[]) => Iterable<Problem>;
