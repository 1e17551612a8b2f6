import { HttpError } from "../../services/http/index.ts";
import { type GameServerResource, openKubernetes } from "../../services/kubernetes/index.ts";
import { isToken, newToken, splitTokens, TOKENS_ANNOTATION } from "../../services/quilkin/tokens.ts";
import { InitError } from "../../support/errors.ts";
import type { QuilkinAnnotationOptions } from "./options.ts";
import type { Owner } from "./owner.ts";
import type { Claim, Entry, Provider, ProviderContext } from "./provider.ts";

/** Tells our token from those that others put into Quilkin's annotation, and tells a matchmaker too. */
const TOKEN_ANNOTATION = "agones-ts.dev/routing-token";
const OWNER_ANNOTATION = "agones-ts.dev/owner";

/** The controller and the sidecar write to a starting GameServer too. */
const CONFLICT_RETRIES = 6;

/** The SDK cannot write Quilkin's key, so this goes through the Kubernetes API. */
export function quilkinAnnotation(
  { tokenBytes }: QuilkinAnnotationOptions,
  context: ProviderContext,
): Provider {
  const claim = async (owner: Owner): Promise<Claim> => ({
    marked: true,
    find: async () => entriesOf(await read(owner, context), owner),
    fits: ({ token = "" }) => isToken(token, tokenBytes),
    register: () => setToken(owner, newToken(tokenBytes), context),
  });
  return {
    idempotent: true,
    claim,
    remove: ({ data }) => setToken(data as Owner, null, context),
    inventory: "nothing to reap: the annotation goes with its GameServer",
  };
}

function entriesOf(gameServer: GameServerResource | undefined, owner: Owner): Entry[] {
  const annotations = gameServer?.metadata.annotations ?? {};
  const token = annotations[TOKEN_ANNOTATION] ?? "";
  if (annotations[OWNER_ANNOTATION] !== owner.mark) return [];
  // An allocation can overwrite Quilkin's annotation.
  const routed = splitTokens(annotations[TOKENS_ANNOTATION]).includes(token);
  return [
    {
      key: `its token in ${TOKENS_ANNOTATION}`,
      marked: owner.mark,
      token: routed ? token : undefined,
      data: owner,
    },
  ];
}

async function read(owner: Owner, context: ProviderContext): Promise<GameServerResource | undefined> {
  const kubernetes = await openKubernetes(context.containerEnv, { namespace: owner.namespace });
  const found = await kubernetes.findGameServer(context, owner.name);
  return found?.metadata.uid === owner.uid ? found : undefined;
}

/** Replaces our token, or with `null` removes it. Others' tokens stay, even if they arrive meanwhile. */
async function setToken(owner: Owner, token: string | null, context: ProviderContext): Promise<void> {
  const { name, namespace, uid, mark } = owner;
  const kubernetes = await openKubernetes(context.containerEnv, { namespace });
  const attempt = async (): Promise<void> => {
    const { metadata } = (await read(owner, context)) ?? {};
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
      if (!(error instanceof HttpError && error.status === 409)) throw error;
      if (conflicts === CONFLICT_RETRIES) throw new InitError(error.message, { retryable: true });
    }
  }
}
