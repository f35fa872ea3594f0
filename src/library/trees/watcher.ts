// Follows a folder. Events only say when to look: what has changed is decided by looking, so none has to arrive.
//
//   event or poll ──> changed? ──> read ──> wait ──> changed since? ── no ──> serve
//                                   ^                     │ yes
//                                   └── wait for quiet <──┘
//
// A reading is served only if all that it saw is still so a moment later. So it is never half of a checkout.

import { existsSync, type FSWatcher, statSync, watch } from "node:fs";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "../../framework/support/errors.js";
import type { DiskTree } from "./disk.js";
import { ancestorsOf, nameOf } from "./paths.js";

interface Reloader {
  /** Reads the tree, and gives the way to serve that reading. */
  read(): Promise<() => void>;
  fail(error: unknown): void;
}

/** Lets an editor finish the steps of one save. */
const GATHER_MS = 10;
const QUIET_AFTER_SAVE_MS = 40;
const QUIET_AFTER_MANY_MS = 250;
/** A folder that is never quiet is still served, so that a new rule applies. */
const LONGEST_WAIT_MS = 10_000;
/** A save by rename touches the file, a temporary one, a backup and their folder. More is a checkout or a copy. */
const MOST_PATHS_IN_A_SAVE = 5;
const SHORTEST_POLL_MS = 500;
/** Polling takes about a hundredth of the time or, if some folder cannot be watched, a tenth. */
const POLL_SPACING = { watched: 100, unwatched: 10 };
const PATHS_IN_A_TURN = 500;

export class Watcher {
  readonly #tree: DiskTree;
  readonly #reloader: Reloader;
  readonly #watches = new Map<string, FSWatcher>();
  /** The paths that events have named since the last look. */
  #suspects = new Set<string>();
  #isFullyWatched = false;
  #isPollDue = true;
  #pollCost = 0;
  #poll: NodeJS.Timeout | undefined;
  #running: Promise<void> | undefined;
  readonly #closing = new AbortController();

  constructor(tree: DiskTree, reloader: Reloader) {
    this.#tree = tree;
    this.#reloader = reloader;
    this.#wake();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#running;
    clearTimeout(this.#poll);
    for (const watcher of this.#watches.values()) watcher.close();
  }

  #wake(): void {
    if (this.#hasWork()) this.#running ??= this.#run();
  }

  #hasWork(): boolean {
    return !this.#closing.signal.aborted && (this.#isPollDue || this.#suspects.size > 0);
  }

  async #run(): Promise<void> {
    while (this.#hasWork()) {
      try {
        await this.#pause(GATHER_MS);
        const isSave = !this.#isPollDue && this.#suspects.size <= MOST_PATHS_IN_A_SAVE;
        if (!isSave) this.#watchFolders();
        if (await this.#look(!isSave)) await this.#reload(isSave);
      } catch (error) {
        if (!this.#closing.signal.aborted) this.#reloader.fail(error);
      }
    }
    this.#running = undefined;
  }

  async #reload(startsAsSave: boolean): Promise<void> {
    const deadline = Date.now() + LONGEST_WAIT_MS;
    for (let isSave = startsAsSave; ; isSave = false) {
      const quiet = this.#pause(isSave ? QUIET_AFTER_SAVE_MS : QUIET_AFTER_MANY_MS);
      // A reading that fails, as when the folder has gone, may be of a passing state too.
      const [reading] = await Promise.allSettled([this.#reloader.read(), quiet]);
      await quiet;
      const hasNewWatches = this.#watchFolders();
      await nextTurn();
      const needsFullLook = !isSave || hasNewWatches || !this.#isFullyWatched;
      const isSteady = !this.#isGitAtWork() && !(await this.#look(needsFullLook));
      const isLate = Date.now() > deadline;
      if (isSteady || isLate) {
        if (reading.status === "rejected") this.#reloader.fail(reading.reason);
        else this.#serve(reading.value);
      }
      if (isSteady) return;
      if (isLate) return this.#reload(false);
      do await this.#pause(QUIET_AFTER_SAVE_MS);
      while ((await this.#look(!this.#isFullyWatched)) && Date.now() < deadline);
    }
  }

  /** A checkout may pause between two files for longer than any wait. An old lock is a commit being typed, or stale. */
  #isGitAtWork(): boolean {
    const { location } = this.#tree;
    return [location, ...ancestorsOf(location)].some((folder) => {
      const lock = `${folder}/.git/index.lock`;
      if (!existsSync(lock)) return false;
      const lockedAt = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      return Date.now() - lockedAt < LONGEST_WAIT_MS;
    });
  }

  #serve(serve: () => void): void {
    this.#closing.signal.throwIfAborted();
    this.#tree.forgetUnused();
    serve();
  }

  /** Looks at the suspects, or at everything, and says whether anything has changed. */
  async #look(isFull: boolean): Promise<boolean> {
    const suspects = this.#suspects;
    this.#suspects = new Set();
    // Where a link leads can change with no event in its own folder.
    let hasChanged = this.#tree.refresh([...suspects, ...this.#tree.links()]);
    if (!isFull) return hasChanged;

    this.#isPollDue = false;
    this.#pollCost = 0;
    const paths = this.#tree.paths();
    for (let from = 0; from < paths.length; from += PATHS_IN_A_TURN) {
      const start = performance.now();
      hasChanged = this.#tree.refresh(paths.slice(from, from + PATHS_IN_A_TURN)) || hasChanged;
      this.#pollCost += performance.now() - start;
      await nextTurn();
    }
    this.#schedulePoll();
    return hasChanged;
  }

  /** For what sends no event: a network drive, a folder beyond the system's limit on watches, a queue that overflowed. */
  #schedulePoll(): void {
    clearTimeout(this.#poll);
    const spacing = this.#isFullyWatched ? POLL_SPACING.watched : POLL_SPACING.unwatched;
    const poll = (): void => {
      this.#isPollDue = true;
      this.#wake();
    };
    this.#poll = setTimeout(poll, Math.max(SHORTEST_POLL_MS, this.#pollCost * spacing));
  }

  /** Watches the folders that the tree depends on, and says whether any is new. */
  #watchFolders(): boolean {
    const wanted = this.#tree.folders();
    for (const folder of this.#watches.keys()) if (!wanted.has(folder)) this.#unwatch(folder);
    const missing = [...wanted].filter((folder) => !this.#watches.has(folder));
    this.#isFullyWatched = true;
    for (const folder of missing) {
      try {
        const watcher = watch(folder || "/", (event, name) => this.#note(folder, event, name));
        watcher.on("error", () => this.#unwatch(folder));
        this.#watches.set(folder, watcher);
      } catch (error) {
        const code = codeOf(error);
        this.#isFullyWatched &&= code === "ENOENT" || code === "ENOTDIR" || code === "EACCES";
      }
    }
    return missing.some((folder) => this.#watches.has(folder));
  }

  #unwatch(folder: string): void {
    this.#watches.get(folder)?.close();
    this.#watches.delete(folder);
  }

  #note(folder: string, event: string, name: string | null): void {
    const path = `${folder}/${name}`;
    const isRename = event === "rename";
    // A watch follows a folder wherever it is moved, so those at or below a path that has changed hands are made anew.
    const moved = isRename ? [path, ...(name === nameOf(folder) ? [folder] : [])] : [];
    for (const top of moved.filter((each) => this.#watches.has(each))) {
      for (const other of this.#watches.keys()) if (`${other}/`.startsWith(`${top}/`)) this.#unwatch(other);
      this.#isPollDue = true;
    }
    if (name === null) this.#isPollDue = true;
    // A log that grows beside the prompts is of no interest.
    if (this.#tree.knows(path)) this.#suspects.add(path);
    if (isRename && this.#tree.knows(folder)) this.#suspects.add(folder);
    this.#wake();
  }

  #pause(milliseconds: number): Promise<void> {
    return sleep(milliseconds, undefined, { signal: this.#closing.signal });
  }
}
