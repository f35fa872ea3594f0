import { existsSync, type FSWatcher, watch } from "node:fs";
import { basename, dirname, extname, join, sep } from "node:path";
import { loggerOf } from "../../../../framework/support/logger.js";
import { MCPServer } from "../../../../index.js";
import { type LoadedPrompts, loadPrompts } from "../../../../library/index.js";
import { isModulePath } from "../../target-kind.js";

interface Dependencies {
  /** The module, and what it imports. */
  files: Set<string>;
  /** Set after a failed load: what it could not find, or use. */
  wanted?: string[];
  /** The folders that it gives to `loadPrompts`. A git URL is not among them. */
  libraries: string[];
}

const SILENT = loggerOf(() => {});
const PACKAGE_FILES = ["package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "tsconfig.json"];

/** Tells of each change to what a module depends on. */
export class ModuleWatcher {
  #folders: FSWatcher[] = [];
  readonly #libraries = new Map<string, Promise<LoadedPrompts | undefined>>();

  constructor(private readonly onChange: (file: string) => void) {}

  /** Watches these from now on, and nothing else. */
  watch(dependencies: Dependencies): void {
    this.#watchFiles(dependencies);
    for (const [folder, loaded] of this.#libraries) {
      if (dependencies.libraries.includes(folder)) continue;
      this.#libraries.delete(folder);
      void loaded.then((library) => library?.close());
    }
    // Only the loader knows which files a library depends on, so a copy of it is kept watching.
    for (const folder of dependencies.libraries.filter((each) => !this.#libraries.has(each))) {
      const unserved = new MCPServer({ name: "watcher", version: "1", logger: SILENT });
      const loading = loadPrompts(unserved, folder, { watch: true, onReload: () => this.onChange(folder) });
      this.#libraries.set(
        folder,
        loading.catch(() => void this.#libraries.delete(folder)),
      );
    }
  }

  /**
   * Watches folders rather than files, since an editor that saves by rename leaves a file's watcher behind. Starts
   * afresh each time, as a checkout may have put another folder under the same name.
   */
  #watchFiles({ files, wanted }: Dependencies): void {
    const matters = (file: string): boolean => files.has(file) || (wanted !== undefined && mayMend(file, wanted));
    const parents = [...files, ...(wanted ?? [])].map(dirname).concat(wanted ? [...wanted, process.cwd()] : []);
    const previous = this.#folders;
    this.#folders = [...new Set(parents.map(nearestExisting))].flatMap((folder) => {
      const onEvent = (_: string, name: string | null): void => {
        if (name && matters(join(folder, name))) this.onChange(join(folder, name));
      };
      try {
        return watch(folder, onEvent).on("error", () => {});
      } catch {
        // It went just now, which the watcher that is about to close has reported.
        return [];
      }
    });
    for (const watcher of previous) watcher.close();
  }
}

/** A wanted file, a folder on the way to one, a new package, or a script that an alias may stand for. */
function mayMend(file: string, wanted: string[]): boolean {
  const stem = file.slice(0, file.length - extname(file).length);
  const isWanted = (path: string): boolean => [file, stem].includes(path) || path.startsWith(file + sep);
  return wanted.some(isWanted) || PACKAGE_FILES.includes(basename(file)) || isModulePath(file);
}

function nearestExisting(path: string): string {
  return existsSync(path) || path === dirname(path) ? path : nearestExisting(dirname(path));
}
