#!/usr/bin/env node
// Node 22 and later can keep compiled code between runs, but only that of files which are loaded after this one.

/** Node writes its cache on exit, and a host may kill the server instead. */
const FLUSH_MS = 1000;

// An import would share a chunk with other code, which would then be loaded too early.
const cache = process.getBuiltinModule("node:module") as { enableCompileCache?(): void; flushCompileCache?(): void };
cache.enableCompileCache?.();
setTimeout(() => cache.flushCompileCache?.(), FLUSH_MS).unref();

import("./run.js").then(({ run }) => run());
