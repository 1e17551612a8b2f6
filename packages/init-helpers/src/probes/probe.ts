export interface Players {
  count: number;
  capacity: number;
}

export interface Target {
  host: string;
  port: number;
}

/**
 * Sends one query to the game, and rejects if the game is not up. Resolves to undefined if the player count is
 * unknown. The caller always aborts `signal` in the end, which must close the probe's socket.
 */
export type Probe = (target: Target, signal: AbortSignal) => Promise<Players | undefined>;

export function describeTarget({ host, port }: Target): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}
