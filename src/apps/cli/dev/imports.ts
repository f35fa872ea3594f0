import { createRequire, register } from "node:module";
import { dirname, join, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { MessageChannel, receiveMessageOnPort } from "node:worker_threads";
import { installation } from "../installation.js";
import type { HookData } from "./import-hooks.js";

const ownCode = dirname(installation.script) + sep;
// CommonJS and transpiled TypeScript are kept here, and ES modules by Node itself.
const { cache } = createRequire(import.meta.url);

/** The user's own files among those that this process has imported. Packages are left alone. */
export class Imports {
  readonly #reloads = new Int32Array(new SharedArrayBuffer(4));
  readonly #channel = new MessageChannel();
  readonly #modules = new Set<string>();

  constructor() {
    const imported = this.#channel.port2;
    const data: HookData = { reloads: this.#reloads, imported, ownCode: pathToFileURL(ownCode).href };
    register(pathToFileURL(join(ownCode, "import-hooks.js")), { data, transferList: [imported] });
  }

  /** Those imported since the last `forget()`. */
  files(): string[] {
    for (;;) {
      const received = receiveMessageOnPort(this.#channel.port1);
      if (!received) break;
      this.#modules.add(fileURLToPath(received.message));
    }
    const isUsers = (file: string): boolean => !file.includes(`${sep}node_modules${sep}`) && !file.startsWith(ownCode);
    return [...this.#modules, ...Object.keys(cache).filter(isUsers)];
  }

  /** Makes the next import of each of them read it again. */
  forget(): void {
    for (const file of this.files()) delete cache[file];
    this.#modules.clear();
    Atomics.add(this.#reloads, 0, 1);
  }
}
