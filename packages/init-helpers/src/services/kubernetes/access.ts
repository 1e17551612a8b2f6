import type { BaseContext } from "../../core/contexts.ts";
import type { HttpContext, TlsOptions } from "../http/index.ts";

/** Any built-in step's context will do. */
export type KubernetesContext = HttpContext & Pick<BaseContext, "markSecret" | "visibleEnv">;

export interface Credentials {
  token?: string | undefined;
  tls: TlsOptions;
}

/** How to reach one API server. */
export interface ClusterAccess {
  source: "service account" | "kubeconfig";
  server: string;
  namespace: string;
  /** PEM. */
  ca: string | undefined;
  proxy: string | false | undefined;
  /** Asked before each request, since tokens are rotated. */
  credentials(context: KubernetesContext): Credentials | Promise<Credentials>;
}

/** A kubeconfig is YAML 1.1, which has several spellings. */
export function isTrue(value: unknown): boolean {
  return /^(true|yes|on)$/i.test(String(value));
}
