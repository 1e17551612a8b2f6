import { rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { toJsonSchema } from "@valibot/to-json-schema";
import { build } from "esbuild";
import { docCommentOf, keepDocComments } from "./doc-comments.mjs";

/** Loads the schemas that validate a config at run time, with their doc comments. */
async function loadSchemas(folder) {
  const outfile = resolve(folder, "dist/schemas.tmp.mjs");
  const contents = `
    export * from "./config/schema.ts";
    export { HOOK_NAMES } from "./config/hooks.ts";
    export { monitorOptions } from "./config/monitor-options.ts";
    export { builtInSteps } from "./steps/registry.ts";`;
  const stdin = { contents, resolveDir: `${folder}/src`, loader: "ts" };
  const options = { bundle: true, format: "esm", platform: "node", packages: "external", logLevel: "error" };
  await build({ ...options, stdin, outfile, plugins: [keepDocComments] });
  return import(pathToFileURL(outfile)).finally(() => rmSync(outfile));
}

function convert(schema) {
  const {
    $schema: _,
    $defs: __,
    ...converted
  } = toJsonSchema(schema, {
    typeMode: "input",
    errorMode: "ignore",
    overrideSchema,
  });
  return converted;
}

function overrideSchema({ valibotSchema: { jsonSchemaEquivalent, entries }, jsonSchema, referenceMap }) {
  // The converter would replace a schema that it meets twice with a reference, which breaks when results are merged.
  referenceMap.clear();
  if (jsonSchemaEquivalent) return convert(jsonSchemaEquivalent);
  if (!entries) return undefined;
  const properties = Object.entries(jsonSchema.properties).map(([key, property]) => {
    // A key with no value counts as absent.
    const allowed = jsonSchema.required?.includes(key) ? property : { anyOf: [property, { type: "null" }] };
    return [key, { description: docCommentOf(entries, key), ...allowed }];
  });
  return { ...jsonSchema, properties: Object.fromEntries(properties) };
}

/** A step's own keys plus the shared ones, in each form that the step has. */
function withSharedKeys(own, shared) {
  if (own.anyOf) return { anyOf: own.anyOf.map((form) => withSharedKeys(form, shared)) };
  return { ...own, properties: { ...shared.properties, ...own.properties } };
}

/** Writes the JSON Schema of the config, for editors. */
export async function writeConfigSchema(folder) {
  const { topLevelKeys, groupKeys, stepKeys, moduleKeys, monitorOptions, builtInSteps, HOOK_NAMES } =
    await loadSchemas(folder);
  const shared = convert(stepKeys);
  const byKind = [];
  const initOnly = [];
  for (const [uses, load] of Object.entries(builtInSteps)) {
    const { definition } = await load();
    const own = convert(definition.optionsSchema);
    if (definition.initOnly) initOnly.push(uses);
    byKind.push({
      if: { properties: { uses: { const: uses } }, required: ["uses"] },
      // biome-ignore lint/suspicious/noThenProperty: a JSON Schema keyword
      then: withSharedKeys(own, shared),
    });
  }
  byKind.push({
    if: { properties: { uses: shared.properties.uses.anyOf[1] }, required: ["uses"] },
    // biome-ignore lint/suspicious/noThenProperty: a JSON Schema keyword
    then: withSharedKeys(convert(moduleKeys), shared),
  });
  const stepOrGroup = (step) => {
    const group = convert(groupKeys);
    group.properties.parallel.items = step;
    return { anyOf: [step, group] };
  };
  const step = { $ref: "#/definitions/step" };
  const hookStep = { allOf: [step, { type: "object", properties: { uses: { not: { enum: initOnly } } } }] };
  const top = convert(topLevelKeys);
  top.properties.steps.anyOf[0].items = stepOrGroup(step);
  const monitor = convert(monitorOptions);
  for (const name of HOOK_NAMES) {
    const { steps } = monitor.properties[name].anyOf[0].properties;
    (steps.anyOf?.[0] ?? steps).items = stepOrGroup(hookStep);
  }
  top.properties.monitor.anyOf[0] = monitor;
  const schema = {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "agones-init config",
    ...top,
    patternProperties: { "^x-": {} },
    definitions: {
      step: { type: "object", properties: shared.properties, required: ["uses"], allOf: byKind },
    },
  };
  writeFileSync(`${folder}/dist/config.schema.json`, `${JSON.stringify(schema)}\n`);
}
