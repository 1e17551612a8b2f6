import { request } from "../../services/http/index.ts";
import { MIB } from "../../support/text-file.ts";
import { describeTarget, type Probe } from "./probe.ts";

/** A game's certificate cannot name its Pod's address. */
const ANY_CERTIFICATE = { rejectUnauthorized: false };

export function httpProbe(scheme: string, path: string, headers: Record<string, string>): Probe {
  return (target, { pass, fail }) => {
    const controller = new AbortController();
    let pending = true;
    request(
      { signal: controller.signal, containerEnv: {} },
      {
        url: `${scheme}://${describeTarget(target)}${path}`,
        headers,
        tls: ANY_CERTIFICATE,
        proxy: false,
        followRedirects: false,
        timeoutMs: Number.POSITIVE_INFINITY,
        maxBytes: MIB,
      },
    )
      .finally(() => {
        pending = false;
      })
      .then(({ status }) => (status < 400 ? pass() : fail(new Error(`the status is ${status}`))), fail);
    return () => pending && controller.abort();
  };
}
