import { Document, isCollection, isScalar, parseDocument, visit } from "yaml";

/** Writes data as YAML in a random mix of styles, with comments, and with aliases for equal parts. */
export function untidy(data, random) {
  const { chance, pick } = random;
  const parts = new Map();
  const shared = JSON.parse(JSON.stringify(data), (_, value) => {
    const text = JSON.stringify(value);
    if (!parts.has(text) || chance(30)) parts.set(text, value);
    return parts.get(text);
  });
  const document = new Document(shared, { compat: "yaml-1.1" });
  visit(document, {
    Node(key, node) {
      if (isCollection(node)) node.flow = chance(12);
      if (isScalar(node) && chance(20))
        node.type = pick(["QUOTE_SINGLE", "QUOTE_DOUBLE", key === "key" ? "PLAIN" : "BLOCK_FOLDED"]);
      if (key !== "key" && chance(8)) node.comment = " beside";
      if (key !== "value" && chance(8))
        Object.assign(node, { commentBefore: " above", spaceBefore: chance(50) });
    },
  });
  const text = document.toString({
    indent: pick([2, 4]),
    indentSeq: chance(50),
    lineWidth: pick([0, 40]),
    directives: chance(30),
  });
  // The library writes a few of these mixes wrongly.
  const written = parseDocument(text);
  const intact =
    written.errors.length === 0 &&
    JSON.stringify(written.toJS({ maxAliasCount: -1 })) === JSON.stringify(data);
  return intact ? text : untidy(data, random);
}
