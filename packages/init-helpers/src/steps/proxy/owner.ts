// The mark that tells whose an entry is. Entries outlive releases, so a change here needs a new prefix.
import { hostname } from "node:os";
import type { GameServer } from "#sdk";
import type { BaseContext } from "../../core/contexts.ts";
import { podClusterId, serviceAccountAccess } from "../../services/kubernetes/service-account.ts";
import { digest } from "../common/ownership.ts";

/** Stands for the cluster when there is none to name. No hash spells it: hashes have no "z". */
export const NO_CLUSTER = "zzzzzz";

const MARK = /(?<![0-9a-z])ap1([0-9a-v]{6})([0-9a-v]{6}|z{6})([0-9a-v]{11})[0-9a-v]{6}(?![0-9a-z])/;

export interface Mark {
  namespace: string;
  cluster: string;
  server: string;
}

/** Whose entry a provider works on. */
export interface Owner extends Pick<GameServer, "name" | "namespace" | "uid"> {
  /** 32 lower-case letters and digits, so that it fits in a DNS label. */
  mark: string;
}

export const namespaceHash = (namespace: string): string => digest(namespace, 6);
export const clusterHash = (id: string | undefined): string => (id ? digest(id, 6) : NO_CLUSTER);
export const serverHash = (uid: string): string => digest(uid, 11);

/** The same in each container of a Pod, and out of the game's reach. */
export function podName(env: BaseContext["containerEnv"]): string {
  return env.HOSTNAME?.trim() || hostname();
}

/** The mark ends in a hash of what the kubelet says this Pod is, so no `agones.json` gives another Pod's mark. */
export function ownerOf({ name, namespace, uid }: GameServer, env: BaseContext["containerEnv"]): Owner {
  const parts = [
    namespaceHash(namespace),
    clusterHash(podClusterId(env)),
    serverHash(uid),
    digest(`${serviceAccountAccess(env)?.namespace ?? ""}/${podName(env)}`, 6),
  ];
  return { name, namespace, uid, mark: `ap1${parts.join("")}` };
}

/** The mark that stands in `text` as a word of its own, if any. */
export function findMark(text: string): Mark | undefined {
  const [, namespace, cluster, server] = MARK.exec(text.toLowerCase()) ?? [];
  return namespace && cluster && server ? { namespace, cluster, server } : undefined;
}
