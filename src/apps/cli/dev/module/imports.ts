import { createRequire, register } from "node:module";
import { join, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { MessageChannel, receiveMessageOnPort } from "node:worker_threads";
import { installation } from "../../installation.js";

const ownCode = installation.dist + sep;
// CommonJS and transpiled TypeScript are kept here, and ES modules by Node itself.
const { cache } = createRequire(import.meta.url);

/** What this process imports from now on. */
export class Imports {
  readonly #channel = new MessageChannel();
  readonly #modules = new Set<string>();

  constructor() {
    const { port2 } = this.#channel;
    register(pathToFileURL(join(ownCode, "import-hooks.js")), { data: port2, transferList: [port2] });
  }

  /** The user's own files, and not those of packages. */
  files(): string[] {
    for (;;) {
      const received = receiveMessageOnPort(this.#channel.port1);
      if (!received) break;
      this.#modules.add(fileURLToPath(received.message));
    }
    const isUsers = (file: string): boolean => !file.includes(`${sep}node_modules${sep}`) && !file.startsWith(ownCode);
    return [...this.#modules, ...Object.keys(cache)].filter(isUsers);
  }
}
