// An esbuild plugin that makes dependencies start sooner in the commands. The libraries use them as they are.
import { readFileSync, realpathSync } from "node:fs";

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
  // The `performance` global loads node:perf_hooks.
  { file: /p-retry.index\.js$/, from: "performance.now()", to: "(process.uptime() * 1000)" },
];

export const tunedDependencies = {
  name: "tuned-dependencies",
  setup(bundler) {
    // yaml's build for Node is slower to load, and prints what it parses if LOG_STREAM or LOG_TOKENS is set.
    bundler.onResolve({ filter: /^yaml$/ }, () => ({
      path: realpathSync("node_modules/yaml/browser/index.js"),
    }));
    const unapplied = new Set(EDITS);
    for (const edit of EDITS) {
      bundler.onLoad({ filter: edit.file }, ({ path }) => {
        const source = readFileSync(path, "utf8");
        if (source.includes(edit.from)) unapplied.delete(edit);
        return { contents: source.replaceAll(edit.from, () => edit.to) };
      });
    }
    bundler.onEnd(() => ({
      errors: [...unapplied].map(({ file, from }) => ({
        text: `no file that matches ${file} has ${from}; update scripts/build/tuned-dependencies.mjs`,
      })),
    }));
  },
};
