import type { BaseContext } from "../../pipeline/step.ts";
import type { HttpContext, TlsOptions } from "../http/index.ts";

/** Any step's context will do. */
export type KubernetesContext = HttpContext & Pick<BaseContext, "markSecret">;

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
