import { dirname, resolve } from "node:path";
import type { BaseContext } from "../../core/contexts.ts";
import { codeOf, configError, InitError } from "../../support/errors.ts";
import { isMapping } from "../../support/is-mapping.ts";
import type { TlsOptions } from "../http/index.ts";
import { type ClusterAccess, type Credentials, isTrue } from "./access.ts";

const TIMEOUT_MS = 60_000;
const RENEW_EARLY_MS = 10_000;

type Plugin = Record<string, unknown>;

interface Target {
  /** The kubeconfig's path. */
  path: string;
  server: string;
  tls: TlsOptions;
}

/** Credentials from a kubeconfig's `exec` program, which runs again only when they expire. */
export function execCredentials(plugin: Plugin, target: Target): ClusterAccess["credentials"] {
  if (typeof plugin.command !== "string" || plugin.command === "") {
    throw configError(`${target.path}: the exec plugin names no command`);
  }
  const { command } = plugin;
  let cached: (Credentials & { expiresAt: number }) | undefined;
  return async (context) => {
    if (cached && cached.expiresAt - RENEW_EARLY_MS > Date.now()) return cached;
    const status = statusOf(await run(command, plugin, target, context));
    const { token, clientCertificateData: cert, clientKeyData: key, expirationTimestamp = "" } = status;
    if (!token && !(cert && key)) {
      throw new InitError(
        `the exec plugin "${command}" printed no ExecCredential with a token or a certificate`,
      );
    }
    cached = {
      token,
      tls: { ...target.tls, cert, key },
      expiresAt: Date.parse(expirationTimestamp) || Infinity,
    };
    return cached;
  };
}

async function run(command: string, plugin: Plugin, target: Target, context: BaseContext): Promise<string> {
  const { execFile } = await import("node:child_process");
  const { path, server, tls } = target;
  const cluster = { server, "certificate-authority-data": tls.ca && Buffer.from(tls.ca).toString("base64") };
  const spec = { interactive: false, cluster: isTrue(plugin.provideClusterInfo) ? cluster : undefined };
  const variables = [plugin.env].flat().filter(isMapping);
  const env = {
    ...context.visibleEnv(),
    ...Object.fromEntries(variables.map(({ name, value }) => [String(name), String(value ?? "")])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion: plugin.apiVersion, kind: "ExecCredential", spec }),
  };
  const program = command.includes("/") ? resolve(dirname(path), command) : command;
  const args = [plugin.args ?? []].flat().map(String);
  const { signal } = context;
  return new Promise((done, fail) => {
    const options = { env, signal, timeout: TIMEOUT_MS, killSignal: "SIGKILL" as const };
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      const subject = `the exec plugin "${command}" of ${path}`;
      if (!error) done(stdout);
      else if (signal.aborted) fail(signal.reason);
      else if (codeOf(error) === "ENOENT") {
        fail(configError(`${subject} is not found; ${plugin.installHint ?? "install it, or check PATH"}`));
      } else {
        const ending = error.killed ? "did not finish" : `failed (${error.code ?? error.signal})`;
        fail(new InitError(`${subject} ${ending}: ${stderr.trim().slice(-500) || "it gave no reason"}`));
      }
    });
    child.stdin?.end();
  });
}

/** The parser's error would quote the output, which can hold a credential, so it is dropped. */
function statusOf(output: string): Record<string, string | undefined> {
  try {
    const fields = Object.entries<unknown>(JSON.parse(output).status);
    return Object.fromEntries(
      fields.filter((field): field is [string, string] => typeof field[1] === "string"),
    );
  } catch {
    return {};
  }
}
