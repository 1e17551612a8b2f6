import { analyzeSync, type Template as Parsed, Token, type Variable } from "liquidjs";

/** A name that a template reads from its scope. */
export interface NameUse {
  segments: Variable["segments"];
  /** Where it stands in the template's text. */
  offset: number;
}

/**
 * Liquid counts lines from the start of the text for every name that it finds, which takes quadratic time. So for
 * the length of this synchronous call, a token gives its offset in place of its line.
 */
export function namesUsed(nodes: Parsed[]): NameUse[] {
  const { getPosition } = Token.prototype;
  Token.prototype.getPosition = function (this: Token) {
    return [this.begin, 0];
  };
  try {
    return Object.values(analyzeSync(nodes, { partials: false }).globals)
      .flat()
      .map(({ segments, location }) => ({ segments, offset: location.row }));
  } finally {
    Token.prototype.getPosition = getPosition;
  }
}
