import type { BaseContext } from "../../../../core/contexts.ts";
import { InitError } from "../../../../support/errors.ts";
import { findMark, type Owner } from "../../owner.ts";
import type { HttpOptions } from "./options.ts";
import { envRenderer } from "./requests.ts";
import { reads } from "./template-names.ts";

const GAME_SERVER_NAME = /^[a-z0-9][a-z0-9.-]*$/;

/** Renders the key of this owner's entry. It throws if two servers could get the same key. */
export async function renderKey(
  options: HttpOptions,
  context: BaseContext,
  { name, mark }: Pick<Owner, "name" | "mark">,
): Promise<string> {
  if (!GAME_SERVER_NAME.test(name))
    throw new InitError(`${JSON.stringify(name)} is not a valid GameServer name`);
  const key = await envRenderer(context, { owner: mark, gameServer: { name } })(options.key);
  const contains = (part: string): boolean => key.toLowerCase().includes(part);
  if (reads(options.key, "owner")) {
    if (contains(mark) && findMark(key)) return key;
    throw options.key.origin.error("must contain all of {{ owner }}, with no letter or digit next to it");
  }
  if (contains(name)) return key;
  throw options.key.origin.error("must contain all of {{ gameServer.name }}");
}
