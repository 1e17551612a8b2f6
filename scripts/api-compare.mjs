/** Splits a snapshot into single facts, such as one export, flag or member, each prefixed with where it belongs. */
function* factsIn(snapshot) {
  let section;
  let declaration;
  for (const line of snapshot.split("\n").filter(Boolean)) {
    if (line.startsWith("## ")) section = line.slice(3);
    else if (line.startsWith(" ")) yield `${section}: ${declaration}: ${line.trim()}`;
    else {
      declaration = /^\w+ \w+/.exec(line)?.[0];
      for (const item of itemsIn(line, section)) yield `${section}: ${item}`;
    }
  }
}

/** A line that lists exports, flags or allowed values may gain items, so each item counts alone. */
function itemsIn(line, section) {
  const list =
    /^(exports: )(.*)/.exec(line) ??
    (section === "commands" ? /^(.*? )(--.*)/.exec(line) : null) ??
    (section === "config keys" ? /^(.* = )(.*)/.exec(line) : null);
  return list ? list[2].split(/, | \| | /).map((item) => list[1] + item) : [line];
}

/** What the `released` snapshot has and the `current` one lacks. A required config key may become optional. */
export function missingFrom(current, released) {
  const facts = new Set(factsIn(current));
  return [...factsIn(released)].filter(
    (fact) => !facts.has(fact) && !facts.has(fact.replace(" (required)", "")),
  );
}
