// An esbuild plugin that makes undici start sooner in the commands. The libraries use undici as it is.
import { readFileSync } from "node:fs";

/**
 * When V8 optimises undici's WebAssembly parser, peak memory doubles and exit is delayed. This compiles it whole with
 * the baseline compiler alone. The flags are then put back, since V8 refuses every code cache while one is changed.
 */
function compileWithoutOptimising(bytes) {
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  const flags = ["wasm-tier-up", "wasm-dynamic-tiering", "wasm-lazy-compilation"];
  for (const flag of flags) setFlagsFromString(`--no-${flag}`);
  try {
    return new WebAssembly.Module(bytes);
  } finally {
    for (const flag of flags) setFlagsFromString(`--${flag}`);
  }
}

const EDITS = [
  { file: /undici.*client-h1\.js$/, from: "new WebAssembly.Module", to: `(${compileWithoutOptimising})` },
  // This loads node:http2 only for a connection that has agreed on HTTP/2.
  {
    file: /undici.*dispatcher.client\.js$/,
    from: "require('./client-h2.js')",
    to: "(...args) => require('./client-h2.js')(...args)",
  },
];

export const quickUndici = {
  name: "quick-undici",
  setup(bundler) {
    for (const { file, from, to } of EDITS) {
      bundler.onLoad({ filter: file }, ({ path }) => {
        const source = readFileSync(path, "utf8");
        if (!source.includes(from))
          throw new Error(`${path} no longer has ${from}; update scripts/build/quick-undici.mjs`);
        return { contents: source.replaceAll(from, () => to) };
      });
    }
  },
};
