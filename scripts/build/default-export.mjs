// If an entry's default export is a class, `require` returns the class itself, with the other exports as properties.

const DEFAULT_EXPORT = /\b(\w+) as default\b/;
const RE_EXPORT = /export (type )?\{([^}]*)\} from ("[^"]+");/g;

export function withCallableExport(commonJs, esm) {
  if (!DEFAULT_EXPORT.test(esm)) return commonJs;
  return `${commonJs}module.exports = Object.assign(module.exports.default, module.exports);\n`;
}

/** The matching `.d.cts`, for an entry made only of `export { … } from` statements. */
export function withExportAssignment(declarations) {
  const [, main] = DEFAULT_EXPORT.exec(declarations) ?? [];
  if (!main) return declarations;
  const imports = [];
  const members = [];
  for (const [, typesOnly, list, source] of declarations.matchAll(RE_EXPORT)) {
    const alias = `source${imports.length}`;
    imports.push(`import * as ${alias} from ${source};`);
    for (const item of list.split(",").map((text) => text.trim())) {
      const name = item.replace(/^type /, "");
      if (name === main) imports.push(`declare class ${main} extends ${alias}.${main} {}`);
      else if (typesOnly || name !== item) members.push(`  export type ${name} = ${alias}.${name};`);
    }
  }
  const selfExports = `  export { ${main}, ${main} as default };`;
  return [
    ...imports,
    `declare namespace ${main} {`,
    selfExports,
    ...members,
    "}",
    `export = ${main};`,
    "",
  ].join("\n");
}
