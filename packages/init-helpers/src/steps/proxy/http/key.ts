import { InitError } from "../../../support/errors.ts";
import type { HttpOptions } from "../options.ts";
import { findMark, type Owner } from "../owner.ts";
import type { ProviderContext } from "../provider.ts";
import { reads } from "./names.ts";
import { fixedRenderer } from "./requests.ts";

const GAME_SERVER_NAME = /^[a-z0-9][a-z0-9.-]*$/;

/** What the proxy calls this owner's entry. It fails if two servers could get the same. */
export async function renderKey(
  options: HttpOptions,
  context: ProviderContext,
  { name, mark }: Pick<Owner, "name" | "mark">,
): Promise<string> {
  if (!GAME_SERVER_NAME.test(name)) throw new InitError(`${JSON.stringify(name)} is no GameServer's name`);
  const key = await fixedRenderer(context, { owner: mark, gameServer: { name } })(options.key);
  const holds = (part: string): boolean => key.toLowerCase().includes(part);
  if (reads(options.key, "owner")) {
    if (holds(mark) && findMark(key)) return key;
    throw options.key.origin.error("must hold {{ owner }} whole, with no letter or digit next to it");
  }
  if (holds(name)) return key;
  throw options.key.origin.error("must hold {{ gameServer.name }} whole");
}
