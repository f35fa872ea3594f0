import { join, resolve } from "node:path";
import { messageOf } from "../framework/support/errors.js";
import { refuseUnknownKeys } from "../framework/support/keys.js";
import { finishesWithin } from "../framework/support/timers.js";
import type { MCPServer } from "../index.js";
import { describeProblem, type LoadReport, type Problem } from "./formats/report.js";
import { CompileCache } from "./reader/compile-cache.js";
import { type ReadOptions, readLibrary } from "./reader/library.js";
import { checkLibraryOptions, LIBRARY_OPTIONS, type Manifest } from "./reader/manifest/manifest.js";
import type { LibraryOptions } from "./reader/options.js";
import { hasSignIn, Publisher } from "./reader/publisher.js";
import { asTarget, readTarget } from "./reader/read-target.js";
import type { Snapshot } from "./reader/snapshot.js";
import { dataFolder } from "./trees/data-folder.js";
import type { DiskTree } from "./trees/disk.js";
import type { MirrorOptions } from "./trees/git/options.js";
import { isGitTarget } from "./trees/git/target.js";
import type { Watcher } from "./trees/watcher.js";

/** @example await loadPrompts(server, "prompts", { watch: true, prefix: "team", roles: ["engineer"] }); */
export interface LoadOptions extends LibraryOptions, MirrorOptions {
  /** Serves each change to the folder, or each release of a git URL, until `close()` or the server's. Default: false. */
  watch?: boolean;
  /** How often a git URL is asked for new commits. It implies `watch`. Default: 30,000. */
  pollMs?: number;
  /** Called once a change is being served, or has brought or mended a problem. */
  onReload?: (report: LoadReport) => void;
}

/** @example const { report, close } = await loadPrompts(server, "prompts", { watch: true }); */
export interface LoadedPrompts {
  /** As of the latest reload. */
  readonly report: LoadReport;
  /** Stops watching. The prompts stay on the server. */
  close(): Promise<void>;
}

/** @internal */
export { hasSignIn };

/** Long enough for a host's first requests. What changes meanwhile is found when the watch begins. */
const WATCH_DELAY_MS = 100;
const POLL_MS = 30_000;
/** How long a server that can start without a release waits for one, to take its name from the manifest. */
const START_MS = 5000;

/**
 * Serves the prompt files and skills in a folder, or in a git URL's release, beside whatever else the server has. A
 * folder's bad file is logged and left out. It rejects for a missing folder, a bad manifest or option, or no release.
 *
 * @example
 * const server = new MCPServer({ name: "team", version: "1.0.0" });
 * await loadPrompts(server, new URL("prompts", import.meta.url), { watch: true });
 * await server.listen();
 */
export async function loadPrompts(
  server: MCPServer,
  folder: string | URL,
  options: LoadOptions = {},
): Promise<LoadedPrompts> {
  refuseUnknownKeys(options, [...LIBRARY_OPTIONS, "data", "onProgress", "watch", "pollMs", "onReload"]);
  const { onProgress = (line: string): void => server.logger.info({}, line) } = options;
  const opening = { ...options, onProgress, hasSignIn: (): boolean => hasSignIn(server.internals.settings) };
  // An empty server is not ready until the library has been read. One with items of its own is ready meanwhile.
  const done = server.internals.registry.isEmpty ? server.internals.awaitLibrary() : undefined;
  try {
    return (await openLibrary(asTarget(folder), opening)).serveOn(server);
  } finally {
    done?.();
  }
}

/** @internal A library that has been read. The command makes a server for it, with the manifest's name. */
interface OpenLibrary {
  manifest?: Manifest;
  /** An absolute path, or a URL without its credential. */
  location: string;
  serveOn(server: MCPServer): LoadedPrompts;
}

/** @internal */
export interface OpenLibraryOptions extends LoadOptions, Pick<ReadOptions, "hasSignIn"> {
  /** A git URL that is followed need not have a release yet. The server is then not ready until it has. */
  mayBeLate?: boolean;
  /** Called for a folder, if its library comes from the disk alone. */
  onRead?: (tree: DiskTree) => void;
  /** Keeps what a folder compiles to, for the next start. `serve` does, since each session of a host starts it. */
  keepsCompiled?: boolean;
}

/** @internal */
export async function openLibrary(target: string, options: OpenLibraryOptions): Promise<OpenLibrary> {
  if (isGitTarget(target)) return openReleases(target, options);
  if (options.pollMs !== undefined) throw new TypeError("'pollMs' is for a git URL. For a folder, use 'watch'");
  const { watch = false, onReload } = options;
  const settings = readingOptions(options);
  const cache = options.keepsCompiled ? new CompileCache(dataFolder(options.data), resolve(target)) : undefined;
  const { tree, snapshot } = await readTarget(target, { ...settings, cache });
  const { failure, manifest } = snapshot.origin;
  if (failure) throw errorFor(failure, target);
  if (snapshot.library.sources.every(({ commit }) => !commit)) options.onRead?.(tree as DiskTree);
  cache?.save();
  const serveOn = (server: MCPServer): LoadedPrompts => {
    const publisher = new Publisher(server, tree.location, watch);
    publisher.publish(snapshot);
    // Unwatched, nothing holds on to the tree, so its copies of the files can be freed.
    if (!watch) return toLoadedPrompts(publisher);
    const stop = followFolder(server, tree as DiskTree, publisher, snapshot, settings, onReload);
    return toLoadedPrompts(publisher, stop);
  };
  return { manifest, location: tree.location, serveOn };
}

/** As Node's own errors do, it has the `path` of its file, which `dev` then watches. */
function errorFor(failure: Problem, folder: string): Error {
  const path = join(folder, failure.file);
  const message = failure.file === "." ? `${folder}: ${failure.message}` : describeProblem({ ...failure, file: path });
  return Object.assign(new Error(message), { path });
}

async function openReleases(target: string, options: OpenLibraryOptions): Promise<OpenLibrary> {
  const { onReload, pollMs = POLL_MS, watch = options.pollMs !== undefined } = options;
  if (typeof pollMs !== "number" || !(pollMs > 0)) throw new TypeError("'pollMs' must be a number above 0");
  const { Follower } = await import("./releases/follower.js");
  const follower = new Follower(target, readingOptions(options), { pollMs: watch ? pollMs : undefined, onReload });
  const close = (): Promise<void> => follower.close();
  const mayBeLate = watch && options.mayBeLate;
  await (mayBeLate ? finishesWithin(START_MS, follower.poll()) : follower.poll());
  const { location, fault } = follower;
  if (fault && !mayBeLate) {
    await close();
    throw new Error(`There is no release to serve: ${fault}`);
  }
  return {
    get manifest() {
      return follower.manifest;
    },
    location,
    serveOn: (server) => toLoadedPrompts(follower.serveOn(server), close),
  };
}

function readingOptions(options: OpenLibraryOptions): ReadOptions {
  const { data, onProgress, hasSignIn } = options;
  return { ...checkLibraryOptions(options), data, onProgress, hasSignIn };
}

function toLoadedPrompts(publisher: Pick<Publisher, "report">, close = async (): Promise<void> => {}): LoadedPrompts {
  return {
    get report() {
      return publisher.report;
    },
    close,
  };
}

/** Keeps the server in step with the folder, and gives the way to stop. */
function followFolder(
  server: MCPServer,
  tree: DiskTree,
  publisher: Publisher,
  first: Snapshot,
  settings: ReadOptions,
  onReload: LoadOptions["onReload"],
): () => Promise<void> {
  let previous = first;
  const fail = (error: unknown): void =>
    server.logger.warn({ folder: tree.location }, `Could not reload: ${messageOf(error)}`);
  const read = async (): Promise<() => void> => {
    const snapshot = await readLibrary(tree, { ...settings, previous, keepsLastGood: true });
    return () => {
      previous = snapshot;
      if (publisher.publish(snapshot)) onReload?.(publisher.report);
    };
  };

  let watcher: Promise<Watcher | undefined> | undefined;
  const start = async (): Promise<Watcher> => new (await import("./trees/watcher.js")).Watcher(tree, { read, fail });
  const timer = setTimeout(() => {
    watcher = start().catch((error) => void fail(error));
  }, WATCH_DELAY_MS);
  const close = async (): Promise<void> => {
    clearTimeout(timer);
    await (await watcher)?.close();
  };
  server.onClose(close);
  return close;
}
