import * as v from "valibot";
import type { BaseContext } from "../../../core/contexts.ts";
import { oneOf, plainName, section } from "../../../options/fields.ts";
import type { GameServerResource, KubernetesClient } from "../../../services/kubernetes/index.ts";
import { isToken, newToken, splitTokens, TOKENS_ANNOTATION } from "../../../services/quilkin/tokens.ts";
import { InitError, messageOf } from "../../../support/errors.ts";
import type { Owner } from "../owner.ts";
import { defineProvider, type Entry } from "../provider.ts";
import { quilkinKeys } from "./shared-keys.ts";

/** Others add tokens to Quilkin's annotation too. This one says which is ours, and a matchmaker reads it here. */
const TOKEN_ANNOTATION = "agones-ts.dev/routing-token";
const OWNER_ANNOTATION = "agones-ts.dev/owner";

/** The controller and the sidecar also write to a starting GameServer, so a patch can conflict. */
const CONFLICT_RETRIES = 6;

/** The SDK cannot write Quilkin's annotation, so this provider uses the Kubernetes API. */
export const quilkinAnnotation = defineProvider({
  options: section({
    provider: oneOf(["quilkin-annotation"]),
    ...quilkinKeys,
    /** The name of the port that players must reach. The step fails unless it is the first. */
    port: v.optional(plainName),
  }),
  needs: () => ({ reap: false }),
  plan: ({ tokenBytes }) => [
    `add a routing token of ${tokenBytes} bytes to ${TOKENS_ANNOTATION}, through the Kubernetes API`,
  ],
  chooseHost(
    options,
    port,
    {
      gameServer: {
        address,
        ports: [first],
      },
    },
  ) {
    if (port === first?.port) return address;
    throw new InitError(
      `Quilkin routes only to a GameServer's first port, "${first?.name}"; move "${options.port}" to the top of spec.ports`,
    );
  },
  open: async ({ tokenBytes }, context) => ({
    idempotent: true,
    forOwner: async (owner) => ({
      foundByMark: true,
      find: async () => entriesOf(await readGameServer(owner, context), owner),
      isUpToDate: ({ token = "" }) => isToken(token, tokenBytes),
      register: async () => setToken(owner, await newToken(tokenBytes), context),
    }),
    remove: ({ data }) => setToken(data as Owner, null, context),
    inventory: "nothing to reap: the annotation goes with its GameServer",
  }),
  result: ({ token }) => ({ token }),
});

function entriesOf(gameServer: GameServerResource | undefined, owner: Owner): Entry[] {
  const annotations = gameServer?.metadata.annotations ?? {};
  const token = annotations[TOKEN_ANNOTATION] ?? "";
  if (annotations[OWNER_ANNOTATION] !== owner.mark) return [];
  // An allocation can overwrite Quilkin's annotation, and our token then routes nothing.
  const routed = splitTokens(annotations[TOKENS_ANNOTATION]).includes(token);
  return [
    {
      key: `its token in ${TOKENS_ANNOTATION}`,
      markText: owner.mark,
      token: routed ? token : undefined,
      data: owner,
    },
  ];
}

async function kubernetesFor({ namespace }: Owner, { containerEnv }: BaseContext): Promise<KubernetesClient> {
  return (await import("../../../services/kubernetes/index.ts")).openKubernetes(containerEnv, { namespace });
}

async function readGameServer(owner: Owner, context: BaseContext): Promise<GameServerResource | undefined> {
  const kubernetes = await kubernetesFor(owner, context);
  const found = await kubernetes.findGameServer(context, owner.name);
  return found?.metadata.uid === owner.uid ? found : undefined;
}

/** Replaces our token, or removes it if `token` is null. Other tokens are kept, even those added meanwhile. */
async function setToken(owner: Owner, token: string | null, context: BaseContext): Promise<void> {
  const { name, namespace, uid, mark } = owner;
  const kubernetes = await kubernetesFor(owner, context);
  const attempt = async (): Promise<void> => {
    const { metadata } = (await readGameServer(owner, context)) ?? {};
    if (!metadata && token === null) return;
    if (!metadata)
      throw new InitError(`${kubernetes.server} has no GameServer ${namespace}/${name} with the UID ${uid}`);
    const { annotations: before = {}, resourceVersion } = metadata;
    const others = splitTokens(before[TOKENS_ANNOTATION]).filter((text) => text !== before[TOKEN_ANNOTATION]);
    const annotations = {
      [TOKENS_ANNOTATION]: (token === null ? others : [...others, token]).join(",") || null,
      [TOKEN_ANNOTATION]: token,
      [OWNER_ANNOTATION]: token && mark,
    };
    await kubernetes.patchGameServer(context, name, { metadata: { uid, resourceVersion, annotations } });
  };
  for (let conflicts = 0; ; conflicts++) {
    try {
      return await attempt();
    } catch (error) {
      if ((error as { status?: number }).status !== 409) throw error;
      if (conflicts === CONFLICT_RETRIES) throw new InitError(messageOf(error), { retryable: true });
    }
  }
}
