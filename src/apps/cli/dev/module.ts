import { dirname, isAbsolute, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MCPServer } from "../../../index.js";
import { librariesOf } from "../../../library/index.js";
import { installation } from "../installation.js";
import { moduleProblems } from "../module/check.js";
import { loadServer } from "../module/load.js";
import { folderName } from "../target.js";
import { complain, note } from "../terminal/output.js";
import { type ModuleFailure, type Problem, placeText } from "./contract.js";
import { blameSaved, failureOf, wantedFiles } from "./failures.js";
import { Imports } from "./imports.js";
import { ModuleWatcher } from "./module-watcher.js";
import { placed, placeOf } from "./places.js";
import type { Workspace } from "./workspace.js";

// An editor writes a file in several steps, and "save all" writes several files.
const SETTLE_MS = 20;
const QUEUE_MS = 2000;
const PATIENCE_MS = 4000;
const STILL_LOADING = `It has run for ${PATIENCE_MS / 1000} seconds. Does a top-level await wait for something that is down?`;

/** A module of code. Each save makes a new server, which takes over only if it loads. */
export class ModuleWorkspace implements Workspace {
  readonly kind = "module";
  server: MCPServer;
  version = 0;
  failure: ModuleFailure | undefined;

  readonly #entry: string;
  readonly #imports = new Imports();
  readonly #watcher = new ModuleWatcher((file) => this.#onChange(file));
  #files = new Set<string>();
  #settling: NodeJS.Timeout | undefined;
  #attempts = 0;
  #loading = Promise.resolve();

  constructor(
    readonly target: string,
    private readonly prepare: (server: MCPServer) => void,
  ) {
    this.#entry = resolve(target);
    this.server = new MCPServer({ name: folderName(dirname(this.#entry)), version: installation.version });
    prepare(this.server);
    // A timer, a stray promise or an exit in the code being written must not end the session.
    process.on("uncaughtException", (error) => this.#failWhileRunning(error));
    process.exit = (code): never => {
      throw new Error(`The code called process.exit(${code ?? ""}), which would end a real server.`);
    };
  }

  /** One load at a time, unless one hangs, as on a database that is down: the save that mends it must get through. */
  load(saved = this.#entry): Promise<void> {
    this.#loading = Promise.race([this.#loading, sleep(QUEUE_MS)]).then(async () => {
      const replacing = this.#replace(saved);
      const attempt = this.#attempts;
      const isLate = await Promise.race([replacing, sleep(PATIENCE_MS, true)]);
      if (!isLate || attempt < this.#attempts) return;
      this.#watch([]);
      this.#fail({ stage: "waiting", message: STILL_LOADING, place: placeOf(this.#entry) });
    });
    return this.#loading;
  }

  problems(): Problem[] {
    const { place, message = "" } = this.failure ?? {};
    return [
      ...(place ? [{ ...place, id: "module-error", severity: "error", message, isFailure: true } as const] : []),
      ...moduleProblems(this.server, this.#entry).map((problem) => placed(problem, ".")),
      ...librariesOf(this.server).flatMap(({ folder, report }) =>
        report.problems.map((each) => placed(each, isAbsolute(folder) ? folder : ".")),
      ),
    ];
  }

  async close(): Promise<void> {
    clearTimeout(this.#settling);
    this.#watcher.watch({ files: new Set(), libraries: [] });
    await this.server.close();
  }

  async #replace(saved: string): Promise<void> {
    const attempt = ++this.#attempts;
    this.#imports.forget();
    let next: MCPServer;
    try {
      next = await loadServer(this.#entry);
    } catch (error) {
      if (attempt < this.#attempts) return;
      const failure = failureOf(blameSaved(error, this.#entry, saved), { file: this.#entry });
      if (failure.place) this.#files.add(resolve(failure.place.file));
      this.#watch(wantedFiles(error));
      return this.#fail({ ...failure, stage: "loading" });
    }
    if (attempt < this.#attempts) return void next.close().catch(() => {});

    this.prepare(next);
    const previous = this.server;
    this.server = next;
    this.failure = undefined;
    if (this.version++ > 0) note(`Reloaded ${this.target}`);
    this.#files = new Set();
    this.#watch(undefined);
    if (previous !== next) retire(previous).catch((error) => this.#failWhileRunning(error));
  }

  /** A failed load stops part of the way, so the files of the last good one stay watched. */
  #watch(wanted: string[] | undefined): void {
    for (const file of [this.#entry, ...this.#imports.files()]) this.#files.add(file);
    const libraries = librariesOf(this.server)
      .map(({ folder }) => folder)
      .filter((folder) => isAbsolute(folder));
    this.#watcher.watch({ files: this.#files, wanted, libraries });
  }

  #failWhileRunning(error: unknown): void {
    const failure: ModuleFailure = { ...failureOf(error, { file: this.#entry }), stage: "running" };
    // The page lists again at each notification, and it may be the listing that throws. A failed load matters more, too.
    if (this.failure) complain("error", describe(failure));
    else this.#fail(failure);
  }

  #fail(failure: ModuleFailure): void {
    this.failure = failure;
    complain("error", describe(failure));
    // The page learns of everything through this notification.
    void this.server.sendPromptsListChanged();
  }

  #onChange(file: string): void {
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => this.load(file), SETTLE_MS);
  }
}

function describe({ place, message }: ModuleFailure): string {
  return place ? `${placeText(place)}: ${message}` : message;
}

/** Its clients are the ones to tell. Closing sends the notifications at once, and lets calls under way finish. */
async function retire(server: MCPServer): Promise<void> {
  await Promise.all([
    server.sendPromptsListChanged(),
    server.sendToolsListChanged(),
    server.sendResourcesListChanged(),
  ]);
  await server.close();
}
