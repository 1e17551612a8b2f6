export interface HostPort {
  /** Without brackets, even for IPv6. */
  host: string;
  port: number;
  /** `HOST:PORT`, with an IPv6 address in brackets. */
  address: string;
}

/** A proxy may spell a host differently when it lists it, so each host is normalised for comparison. */
export function hostPort(written: string, port: number): HostPort {
  const host = written.replace(/^\[(.*)\]$/, "$1").toLowerCase();
  const isIpv6 = /^[\da-f:.]+$/.test(host) && URL.canParse(`http://[${host}]`);
  if (!isIpv6) return { host, port, address: `${host}:${port}` };
  const { hostname } = new URL(`http://[${host}]`);
  return { host: hostname.slice(1, -1), port, address: `${hostname}:${port}` };
}

/** Reads `HOST:PORT`, with or without a scheme. */
export function parseHostPort(text: string): HostPort | undefined {
  const [, host, port] = /^(?:\w+:\/\/)?(\[[^\]]+\]|[^\s:/]+):(\d{1,5})\/?$/.exec(text) ?? [];
  return host && port ? hostPort(host, Number(port)) : undefined;
}
