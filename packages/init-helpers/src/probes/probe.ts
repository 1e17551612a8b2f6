export interface Players {
  count: number;
  capacity: number;
}

export interface Target {
  host: string;
  port: number;
}

/** How an exchange ends. Only the first call counts. */
export interface Outcome {
  pass(players?: Players): void;
  fail(error: unknown): void;
}

/** Starts one exchange with the game, and returns the function that frees its socket. */
export type Probe = (target: Target, outcome: Outcome) => () => void;

export function describeTarget({ host, port }: Target): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

/** Makes whatever a socket's listener throws a failed probe. */
export function guarded(outcome: Outcome, listener: (bytes: Buffer) => void): (bytes: Buffer) => void {
  return (bytes) => {
    try {
      listener(bytes);
    } catch (error) {
      outcome.fail(error);
    }
  };
}
