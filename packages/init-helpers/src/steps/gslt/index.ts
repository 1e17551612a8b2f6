import * as v from "valibot";
import { defineStep, type OptionsOf } from "../../core/step.ts";
import { baseUrl, envName, integer, nonEmptyText, secret, section } from "../../options/fields.ts";
import type { Acquisition } from "./work.ts";

/** Steam makes an account for a dedicated server's app id too, and the logon then fails. */
const GAMES_BY_SERVER_APP = new Map([
  [740, { game: "Counter-Strike", appId: 730 }],
  [4020, { game: "Garry's Mod", appId: 4000 }],
  [232250, { game: "Team Fortress 2", appId: 440 }],
  [232330, { game: "Counter-Strike: Source", appId: 240 }],
  [581330, { game: "Insurgency: Sandstorm", appId: 581320 }],
  [1110390, { game: "Unturned", appId: 304930 }],
]);

const options = section({
  /** The game's Steam app id, not its dedicated server's. */
  appId: integer(1, 2 ** 32 - 1),
  /** Names this deployment in the accounts' memos. `reap` touches only its own scope. */
  scope: v.optional(nonEmptyText, "default"),
  /** The Steam Web API key of the accounts' owner. */
  apiKey: secret,
  /** Steam's Web API. */
  apiUrl: v.optional(baseUrl, "https://api.steampowered.com"),
  /** The variable in `agones.env` that gets the token. */
  exportAs: v.optional(envName, "GSLT"),
});

export type Gslt = v.InferOutput<typeof options>;

const work = (): Promise<typeof import("./work.ts")> => import("./work.ts");

export const definition = defineStep({
  name: "gslt",
  timeout: "3m",
  retries: 20,
  optionsSchema: options,
  async prepare(context): Promise<Acquisition> {
    const { options: gslt, origin } = context;
    const { appId, scope, apiUrl, exportAs } = gslt;
    const taken = context.shared("gslt: app ids and scopes", () => new Set<string>());
    if (taken.has(`${appId}/${scope}`)) {
      throw origin.error(
        "two gslt steps with one appId and scope would share a token; give one another scope",
      );
    }
    taken.add(`${appId}/${scope}`);
    const meant = GAMES_BY_SERVER_APP.get(appId);
    if (meant) {
      context.log.warn(
        `${origin.at("appId")}: ${appId} is the dedicated server of ${meant.game}, whose tokens cannot log on; use the game's id, ${meant.appId}`,
      );
    }
    context.plan(`create or adopt a Steam account for app ${appId} in scope "${scope}" at ${apiUrl}`);
    context.plan(`export its login token as ${exportAs}`);
    return (await work()).prepareAcquisition(gslt, context);
  },
  run: (context, acquire) => acquire(context),
  release: async (context) => (await work()).release(context.options, context),
  reap: async (context) => (await work()).reap(context.options, context),
});

export type GsltOptions = OptionsOf<typeof definition>;
