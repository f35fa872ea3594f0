#!/usr/bin/env node
// Node 22 and later can keep compiled code between runs, but only that of files which are loaded after this one. So this
// file has no static imports: they would share a chunk with other code, which would then be loaded too early.

interface CodeCache {
  enableCompileCache?(): void;
  flushCompileCache?(): void;
  getCompileCacheDir?(): string | undefined;
}

/** Node writes its cache on exit, and a host may kill the server instead. */
const FLUSH_MS = 1000;

/** Those that the chunks of `serve` import. `footprint.test.ts` keeps the list complete. */
const NODE_MODULES = ["buffer", "crypto", "module", "os", "path", "timers/promises", "url", "v8"];

const codeCache = process.getBuiltinModule("node:module") as CodeCache;

/**
 * V8 compiles a function when it is first called, which is after Node has taken its copy for the cache. Each session of
 * a host starts `serve`, so its chunks are compiled whole, once, and later starts compile nothing.
 */
async function loadServeWhole(): Promise<void> {
  // While a flag is changed, V8 refuses the compiled code of Node's own modules too.
  await Promise.all(NODE_MODULES.map((name) => import(`node:${name}`)));
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  setFlagsFromString("--no-lazy");
  // Node keeps a cache for each set of flags, so the other commands do not overwrite this one.
  codeCache.enableCompileCache?.();
  const chunks = codeCache.getCompileCacheDir?.() ? [import("./run.js"), import("../../library/load.js")] : [];
  setFlagsFromString("--lazy");
  await Promise.all(chunks);
}

async function main(): Promise<void> {
  if (process.argv[2] === "serve" && codeCache.enableCompileCache && !process.versions.bun) await loadServeWhole();
  else codeCache.enableCompileCache?.();
  setTimeout(() => codeCache.flushCompileCache?.(), FLUSH_MS).unref();
  (await import("./run.js")).run();
}

void main();
