// Loads the chunks of the built commands, with V8's code cache for each chunk that has one.
"use strict";
const { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } = require("node:fs");
const { Script } = require("node:vm");

const CACHE = `${__dirname}/../code-cache`;
const CHECKSUM_BYTES = 4;

const hasCache = existsSync(CACHE);
const chunks = new Map();

let nodeBuild;

/**
 * V8 trusts a cache's bytes, and compares only the length of the source. It also accepts a cache from another build of
 * Node with the same V8 version, and then crashes. So each file starts with a checksum of all three.
 */
function checksum(source, data) {
  const { crc32 } = require("node:zlib");
  nodeBuild ??= crc32(JSON.stringify([process.versions, process.arch, statSync(process.execPath).size]));
  return crc32(data, crc32(source, nodeBuild));
}

function readCache(name, source) {
  try {
    const file = readFileSync(`${CACHE}/${name}`);
    const data = file.subarray(CHECKSUM_BYTES);
    return file.readUInt32BE() === checksum(source, data) ? data : undefined;
  } catch {
    return undefined;
  }
}

/** At exit, a script's cache also holds every function that has run. */
function writeCaches() {
  mkdirSync(CACHE, { recursive: true });
  for (const [name, { script, source }] of chunks) {
    const data = script.createCachedData();
    const head = Buffer.alloc(CHECKSUM_BYTES);
    head.writeUInt32BE(checksum(source, data));
    writeFileSync(`${CACHE}/${name}`, Buffer.concat([head, data]));
  }
}

if (process.env.AGONES_INIT_WRITE_CODE_CACHE) process.on("exit", writeCaches);

/** The build compresses a chunk that is large and seldom used. */
function readChunk(path) {
  if (!path.endsWith(".gz")) return readFileSync(path, "utf8");
  return require("node:zlib").gunzipSync(readFileSync(path)).toString();
}

/** Code in a `Script` cannot use `import()`, so chunks are given this. */
const importFromNode = (url) => import(url);

function load(id) {
  if (!id.startsWith(".")) return require(id);
  const name = id.slice(id.lastIndexOf("/") + 1);
  if (!chunks.has(name)) {
    const filename = `${__dirname}/${name}`;
    const source = `(function (module, exports, require, __dirname, importFromNode) {${readChunk(filename)}\n})`;
    const script = new Script(source, {
      filename,
      cachedData: hasCache ? readCache(name, source) : undefined,
    });
    const chunk = { exports: {}, script, source };
    chunks.set(name, chunk);
    script.runInThisContext()(chunk, chunk.exports, load, __dirname, importFromNode);
  }
  return chunks.get(name).exports;
}

module.exports = load;
