// What the step's hooks do. Kept apart from its options, which every command loads.
import type { BaseContext, ReapContext, ReleaseContext, StepContext } from "../../core/contexts.ts";
import { podClusterId } from "../../services/kubernetes/service-account.ts";
import { SteamAccounts } from "../../services/steam/accounts.ts";
import { sleep } from "../../support/deadline.ts";
import { interrupted } from "../../support/errors.ts";
import { retry } from "../../support/retry.ts";
import { exportedTokens, hasPlaceholderUid, memoOf } from "./identity.ts";
import type { Gslt } from "./index.ts";
import { Lease, type LeaseContext } from "./lease.ts";
import { formatMemo } from "./memo.ts";
import { reapAccounts } from "./reap.ts";
import { releaseAccounts } from "./release.ts";

const UNDO_RETRIES = 3;
const LATE_CREATE_MS = 1000;

/** One attempt at the step. */
export type Acquisition = (
  context: StepContext,
) => Promise<{ steamId: string; appId: number; memo: string; token: string }>;

export function prepareAcquisition(gslt: Gslt, tools: BaseContext): Acquisition {
  const { appId, scope, exportAs } = gslt;
  const steam = steamFor(gslt, tools);
  const clusterId = podClusterId(tools.containerEnv);
  const begin = (context: StepContext): Lease => {
    const memo = formatMemo(memoOf(context, scope, clusterId));
    const lease = new Lease(steam, appId, memo);
    context.onUndo((signal) => undo(lease, { ...context, signal }));
    const unreaped = `reap will never delete the account ${memo}; run "agones-init release" when done`;
    if (hasPlaceholderUid(context.gameServer)) {
      context.log.warn(
        `the GameServer has no UID of its own, as in Agones' local mode, so servers with the same host name, output folder and name share a token; ${unreaped}`,
      );
    } else if (clusterId === undefined) {
      context.log.warn(`no service account is mounted to tell the cluster by, so ${unreaped}`);
    }
    return lease;
  };
  let lease: Lease | undefined;
  return async (context) => {
    lease ??= begin(context);
    const { signal, output } = context;
    const { steamId, memo, token } = await lease
      .acquire(context, exportedTokens(output))
      .catch((error: unknown) => {
        throw signal.aborted ? interrupted(`no answer from ${gslt.apiUrl} yet`, signal) : error;
      });
    context.exportEnv(exportAs, token, { secret: true });
    return { steamId, appId, memo, token };
  };
}

async function undo(lease: Lease, context: LeaseContext): Promise<void> {
  const attempt = (): Promise<boolean> =>
    retry(() => lease.undo(context), { ...context, retries: UNDO_RETRIES });
  if (await attempt()) return;
  // A create that was cut off can still take effect. One that is later yet is left to `reap`.
  await sleep(LATE_CREATE_MS, context.signal);
  await attempt();
}

export function release(gslt: Gslt, context: ReleaseContext): Promise<void> {
  const memo = memoOf(context, gslt.scope, podClusterId(context.containerEnv));
  const claim = {
    appId: gslt.appId,
    memo,
    confirmed: context.confirmed,
    wasGiven: exportedTokens(context.output),
  };
  return releaseAccounts(steamFor(gslt, context), claim, context);
}

export function reap(gslt: Gslt, context: ReapContext): Promise<void> {
  return reapAccounts(steamFor(gslt, context), gslt.scope, context);
}

function steamFor({ apiUrl, apiKey }: Gslt, tools: BaseContext): SteamAccounts {
  return new SteamAccounts({ apiUrl, apiKey: tools.secret(apiKey) });
}
