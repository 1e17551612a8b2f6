const { transformSync } = require("esbuild");

module.exports = {
  process: (source, sourcefile) =>
    transformSync(source, {
      sourcefile,
      loader: sourcefile.endsWith(".ts") ? "ts" : "js",
      format: "cjs",
      target: "node20",
      supported: { "dynamic-import": false },
      sourcemap: "inline",
    }),
};
