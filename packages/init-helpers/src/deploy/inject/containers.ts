// The containers that run agones-init.
import { posix } from "node:path";
import { within } from "../../manifest/check/sources.ts";
import type { Field } from "../../manifest/field.ts";
import { configError } from "../../support/errors.ts";
import type { ConfigMapSource } from "./config-map.ts";
import {
  CONFIG_MOUNT,
  CONTAINERS,
  keyOfPath,
  MOD_CACHE_MOUNT,
  OWN_VOLUMES,
  secretsVolumeOf,
  VOLUMES,
} from "./names.ts";
import {
  itemNamed,
  type Mount,
  textsOf,
  type Variable,
  type Volume,
  type WantedContainer,
} from "./pod-patch.ts";
import { secretKeyOf, type WantedSecret } from "./secrets.ts";

const IMAGE_USER = "65532";
const SERVICE_ACCOUNT_FOLDER = /^(?:\/var)?\/run\/secrets\/kubernetes\.io\/serviceaccount\//;

/** What the restricted Pod Security Standard asks of a container, and a read-only root. */
const RESTRICTED = {
  runAsNonRoot: true,
  readOnlyRootFilesystem: true,
  allowPrivilegeEscalation: false,
  capabilities: { drop: ["ALL"] },
  seccompProfile: { type: "RuntimeDefault" },
};

/** There are no limits, since a step's needs are not known and a container that is killed fails the Pod. */
const REQUESTS = {
  run: { cpu: "100m", memory: "128Mi" },
  monitor: { cpu: "20m", memory: "64Mi" },
  reap: { cpu: "50m", memory: "128Mi" },
};

export interface ContainerPlan {
  command: keyof typeof REQUESTS;
  image: string;
  /** The flags that inject owns. The user's other arguments stay. */
  flags: Record<string, string | undefined>;
  /** The arguments that a new container starts with, after those flags. */
  firstArgs?: string[];
  configMap: ConfigMapSource;
  secrets: WantedSecret[];
  env?: Variable[];
  mounts?: Mount[];
  /** The Pod spec and this container, if the input has them. */
  pod: Field | undefined;
  existing: Field | undefined;
  /** The init container, if the input has it. The others take their secrets from where it does. */
  init: Field | undefined;
}

export interface BuiltContainer {
  container: WantedContainer;
  volumes: Volume[];
  /** The secrets that inject supplies, with their final sources. */
  secrets: WantedSecret[];
}

export function buildContainer(plan: ContainerPlan): BuiltContainer {
  const { command, image, configMap, existing, env = [], mounts = [] } = plan;
  const name = CONTAINERS[command];
  if (existing?.at("command").present) {
    throw configError(
      `inject needs the name of the container "${name}", which has a command of its own; rename or remove it`,
    );
  }
  const variables = plan.secrets
    .filter(({ path }) => path === undefined)
    .flatMap((secret) => sourceOfVariable(secret, plan));
  const files = plan.secrets.filter(({ path }) => path !== undefined && !isSupplied(path, plan));
  const secretFiles = secretFileMounts(secretsVolumeOf(name), files, configMap);
  const container: WantedContainer = {
    name,
    fields: { image, args: argumentsOf(plan), restartPolicy: command === "monitor" ? "Always" : undefined },
    defaults: {
      resources: { requests: REQUESTS[command] },
      // The image's own user applies unless the Pod names one, and root would not pass runAsNonRoot.
      securityContext:
        podUser(plan.pod) === "0" ? { runAsUser: Number(IMAGE_USER), ...RESTRICTED } : RESTRICTED,
    },
    env: [
      { name: "HOME", value: "/tmp" },
      ...env,
      ...variables.map(({ id, from, optional, explicit }) => ({
        name: id,
        valueFrom: { secretKeyRef: { ...from, optional: optional || undefined } },
        overrides: explicit,
      })),
    ],
    mounts: [...secretFiles.mounts, ...mounts],
  };
  if (!mounts.some(({ mountPath }) => mountPath === "/tmp"))
    container.mounts.push({ name: VOLUMES.tmp, mountPath: "/tmp" });
  const volumes = [
    { name: VOLUMES.config, configMap },
    ...secretFiles.volumes,
    { name: VOLUMES.tmp, emptyDir: {} },
  ];
  return { container, volumes, secrets: [...variables, ...files] };
}

/** Kubernetes expands `$(NAME)` in a command and its arguments, and reads `$$` as one dollar sign. */
export function escapeExpansion(text: string): string {
  return text.replace(/\$(?=[$(])/g, "$$$$");
}

function argumentsOf({ command, flags, firstArgs = [], existing }: ContainerPlan): string[] {
  const own = Object.entries(flags).flatMap(([flag, value]) =>
    value === undefined ? [] : [flag, escapeExpansion(value)],
  );
  const before = existing ? textsOf(existing.at("args")).slice(1) : firstArgs;
  const isOwn = (word = ""): boolean => Object.hasOwn(flags, word);
  return [
    command,
    ...own,
    ...before.filter((word, index) => !isOwn(word.split("=")[0]) && !isOwn(before[index - 1])),
  ];
}

/** Without `--secret`, a variable keeps the source that it has. Nothing is returned if that is not a Secret. */
function sourceOfVariable(secret: WantedSecret, { existing, init }: ContainerPlan): WantedSecret[] {
  if (secret.explicit) return [secret];
  const own = itemNamed(existing?.at("env"), secret.id);
  const from = secretKeyOf(own ?? itemNamed(init?.at("env"), secret.id));
  if (own && !from) return [];
  // The container's `envFrom` may supply the variable, and then the default Secret need not exist.
  const optional = secret.optional || (!from && existing?.at("envFrom").present === true);
  return [{ ...secret, from: from ?? secret.from, optional }];
}

/** Whether a secret file comes from Kubernetes, from a step, or from a volume that the user mounts. */
function isSupplied(path: string, { mounts = [], existing }: ContainerPlan): boolean {
  const usersMounts = existing
    ?.at("volumeMounts")
    .items.filter((mount) => !OWN_VOLUMES.has(mount.at("name").text ?? ""));
  const folders = [
    ...mounts.map(({ mountPath }) => mountPath),
    ...(usersMounts ?? []).map((mount) => mount.at("mountPath").text),
  ];
  return (
    SERVICE_ACCOUNT_FOLDER.test(path) ||
    folders.some((folder) => folder && within(folder, path) !== undefined)
  );
}

/**
 * Mounts the config and the secret files. Nothing can be mounted inside the config's read-only volume, so when a
 * secret file lies beside the config, one projected volume holds both. Any other is mounted as a single file.
 */
function secretFileMounts(
  volume: string,
  files: readonly WantedSecret[],
  configMap: ConfigMapSource,
): { mounts: Mount[]; volumes: Volume[] } {
  const configMount = { name: VOLUMES.config, mountPath: CONFIG_MOUNT, readOnly: true };
  const mounts: Mount[] = [configMount];
  const sources: object[] = files.map(({ path = "", from, optional }) => {
    const besideConfig = within(CONFIG_MOUNT, path)?.slice(1);
    const inVolume = besideConfig ?? posix.join(".secrets", keyOfPath(path));
    if (besideConfig) configMount.name = volume as typeof configMount.name;
    else mounts.push({ name: volume, mountPath: path, subPath: inVolume, readOnly: true });
    return {
      secret: {
        name: from.name,
        items: [{ key: from.key, path: inVolume }],
        optional: optional || undefined,
      },
    };
  });
  if (configMount.name === volume) sources.unshift({ configMap });
  return { mounts, volumes: sources.length === 0 ? [] : [{ name: volume, projected: { sources } }] };
}

function podUser(pod: Field | undefined): string | undefined {
  return pod?.at("securityContext", "runAsUser").text;
}

/**
 * Kubernetes makes a `hostPath` that only root can write to, and `fsGroup` does not apply to it. So each user
 * gets a subfolder, which a container that runs first hands over. The folder that was named is never changed.
 */
export function modCache(
  hostPath: string,
  image: string,
  pod: Field,
  init: Field | undefined,
): { container: WantedContainer; mount: Mount; volume: Volume } {
  const user =
    init?.at("securityContext", "runAsUser").text ?? podUser(pod)?.replace(/^0$/, IMAGE_USER) ?? IMAGE_USER;
  const mount = { name: VOLUMES.modCache, mountPath: MOD_CACHE_MOUNT, subPath: `uid-${user}` };
  const securityContext = {
    ...RESTRICTED,
    runAsNonRoot: false,
    runAsUser: 0,
    capabilities: { drop: ["ALL"], add: ["CHOWN"] },
  };
  return {
    container: {
      name: CONTAINERS.cache,
      fields: { image, command: ["chown", user, MOD_CACHE_MOUNT] },
      defaults: { resources: { requests: { cpu: "10m", memory: "16Mi" } }, securityContext },
      env: [],
      mounts: [mount],
    },
    mount,
    volume: { name: VOLUMES.modCache, hostPath: { path: hostPath, type: "DirectoryOrCreate" } },
  };
}
