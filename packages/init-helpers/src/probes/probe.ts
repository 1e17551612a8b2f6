export interface Players {
  count: number;
  capacity: number;
}

export interface Target {
  host: string;
  port: number;
}

/** A probe calls one of these to report its result. Later calls are ignored. */
export interface Outcome {
  /** Leave `players` out if the count is unknown. */
  pass(players?: Players): void;
  fail(error: unknown): void;
}

/** Sends one query to the game. Returns a function that closes its socket, which the caller always calls. */
export type Probe = (target: Target, outcome: Outcome) => () => void;

export function describeTarget({ host, port }: Target): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

/** Wraps a socket's listener, so that an error that it throws fails the probe instead of crashing the monitor. */
export function failOnThrow(outcome: Outcome, listener: (bytes: Buffer) => void): (bytes: Buffer) => void {
  return (bytes) => {
    try {
      listener(bytes);
    } catch (error) {
      outcome.fail(error);
    }
  };
}
