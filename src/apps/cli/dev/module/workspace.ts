import { dirname, resolve } from "node:path";
import { MCPServer } from "../../../../index.js";
import { installation } from "../../installation.js";
import { folderName } from "../../target.js";
import { complain, note } from "../../terminal/output.js";
import { type ModuleFailure, placeText, type ShownProblem } from "../contract.js";
import { shownPlace } from "../places.js";
import { LocalVersion, type ServerVersion } from "../version.js";
import type { Workspace } from "../workspace.js";
import type { Failed, Loaded } from "./messages.js";
import { VersionProcess } from "./process.js";
import { ModuleWatcher } from "./watcher.js";

// An editor writes a file in several steps, and "save all" writes several files.
const SETTLE_MS = 20;

/** A module of code. Each save makes a new version, which takes over only if it loads. */
export class ModuleWorkspace implements Workspace {
  readonly kind = "module";
  revision = 0;
  failure: ModuleFailure | undefined;

  readonly #entry: string;
  readonly #watcher = new ModuleWatcher((file) => this.#onChange(file));
  #files = new Set<string>();
  #settling: NodeJS.Timeout | undefined;

  #current: ServerVersion;
  /** Absent while `#current` is only an empty server. */
  #loaded: Loaded | undefined;
  /** The newest save's process, whether it loads, serves or has failed. */
  #newest: VersionProcess | undefined;
  /** Starts while the author is typing, so that a save need not wait for Node. */
  #spare: VersionProcess | undefined;
  /** The processes that have been given the module, and have not ended. */
  readonly #running = new Set<VersionProcess>();
  /** Requests wait for this while one version has had to end before the next could load. */
  #handover: { done: Promise<void>; finish(): void } | undefined;

  constructor(readonly target: string) {
    this.#entry = resolve(target);
    this.#current = this.#emptyVersion();
    this.#watch(undefined);
  }

  get isLoaded(): boolean {
    return this.#loaded !== undefined;
  }

  async current(): Promise<ServerVersion> {
    await this.#handover?.done;
    return this.#current;
  }

  /** Resolves once the module has loaded, has failed, or is found to be slow. */
  load(saved = this.#entry): Promise<void> {
    if (this.#newest !== this.#current) void this.#newest?.kill();
    const version = this.#spare ?? new VersionProcess(this.#entry);
    this.#spare = undefined;
    this.#newest = version;
    const mayMeetItself = this.#running.size > 0;
    this.#running.add(version);

    return new Promise((settle) => {
      const onReport = (report: Loaded | Failed): void => {
        if (version.isRetired) return;
        if ("failure" in report && report.isPortTaken && mayMeetItself) {
          settle(this.#loadAlone(saved));
          return;
        }
        if ("port" in report) this.#takeOver(version, report);
        else this.#fail(version, report);
        if (version === this.#newest) this.#settle();
        settle();
      };
      version.load(saved, onReport);
      void version.ended.then((how) => {
        this.#running.delete(version);
        const failure: ModuleFailure = {
          stage: "loading",
          message: `Its process ended (${how}).`,
          place: shownPlace(this.#entry),
        };
        const wasServing = version === this.#current && !version.isRetired;
        onReport({ failure, files: [], wanted: [], isPortTaken: false });
        if (wasServing) this.#serve(this.#emptyVersion(), undefined);
      });
    });
  }

  problems(): ShownProblem[] {
    const { place, message = "" } = this.failure ?? {};
    const failure = place
      ? [{ ...place, id: "module-error", severity: "error", message, isFailure: true } as const]
      : [];
    return [...failure, ...(this.#loaded?.problems ?? [])];
  }

  async close(): Promise<void> {
    clearTimeout(this.#settling);
    this.#watcher.watch({ files: new Set(), libraries: [] });
    if (this.#newest !== this.#current) void this.#newest?.kill();
    await Promise.all([this.#spare?.kill(), this.#current.retire()]);
  }

  /** The module opens a port, which an earlier version may still hold. */
  async #loadAlone(saved: string): Promise<void> {
    const newest = this.#newest;
    this.#handover ??= newHandover();
    this.#serve(this.#emptyVersion(), undefined);
    await Promise.all([...this.#running].map((version) => (version.isRetired ? version.ended : version.kill())));
    if (newest === this.#newest) await this.load(saved);
  }

  #takeOver(version: ServerVersion, loaded: Loaded): void {
    this.failure = undefined;
    if (this.revision++ > 0) note(`Reloaded ${this.target}`);
    this.#serve(version, loaded);
    this.#files = new Set(loaded.files);
    this.#watch(undefined);
  }

  #serve(version: ServerVersion, loaded: Loaded | undefined): void {
    void this.#current.retire();
    this.#current = version;
    this.#loaded = loaded;
  }

  #fail(version: VersionProcess, { failure, files, wanted }: Failed): void {
    complain("error", failure.place ? `${placeText(failure.place)}: ${failure.message}` : failure.message);
    if (failure.stage === "loading") void version.kill();
    if (failure.stage !== "running") {
      // A failed load stops part of the way, so the files of the last good one stay watched.
      for (const file of files) this.#files.add(file);
      if (failure.place) this.#files.add(resolve(failure.place.file));
      this.#watch(wanted);
    }
    // The page lists again at each announcement, and it may be the listing that throws. A failed load matters more, too.
    if (failure.stage === "running" && this.failure) return;
    this.failure = failure;
    this.#current.announce();
  }

  /** The newest save has come to something. */
  #settle(): void {
    this.#handover?.finish();
    this.#handover = undefined;
    this.#spare ??= new VersionProcess(this.#entry);
  }

  #watch(wanted: string[] | undefined): void {
    this.#files.add(this.#entry);
    this.#watcher.watch({ files: this.#files, wanted, libraries: this.#loaded?.libraries ?? [] });
  }

  #emptyVersion(): ServerVersion {
    return new LocalVersion(new MCPServer({ name: folderName(dirname(this.#entry)), version: installation.version }));
  }

  #onChange(file: string): void {
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => this.load(file), SETTLE_MS);
  }
}

/** As `Promise.withResolvers`, which Node 20 lacks. */
function newHandover(): { done: Promise<void>; finish(): void } {
  let finish = (): void => {};
  const done = new Promise<void>((resolve) => {
    finish = resolve;
  });
  return { done, finish };
}
