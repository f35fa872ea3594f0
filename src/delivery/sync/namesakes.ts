// A host keeps its commands and skills under one set of names, whichever folder each is in. So a new item could take
// the place of the user's own, though it overwrites nothing.

import { readdirSync } from "node:fs";
import { ensured } from "../../framework/support/maps.js";
import type { HostFolder, HostFolders } from "./folders.js";
import { type Place, pathOf } from "./plan.js";
import { statsOf } from "./survey.js";

export class Namesakes {
  readonly #folders: HostFolders;
  readonly #written: ReadonlySet<string>;
  readonly #names = new Map<HostFolder, Set<string>>();

  /** `written` has the paths of what sync has written, for any target. */
  constructor(folders: HostFolders, written: ReadonlySet<string>) {
    this.#folders = folders;
    this.#written = written;
  }

  /** Another folder of this place's hosts, in which the user has something of its name. */
  folderWithNameOf({ folder: own, wanted }: Place): HostFolder | undefined {
    return wanted?.hosts
      .flatMap((host) => this.#folders.readBy(host))
      .find((folder) => {
        const name = wanted.name + folder.extension;
        return folder !== own && this.#namesIn(folder).has(name) && !this.#written.has(pathOf({ folder, name }));
      });
  }

  #namesIn(folder: HostFolder): Set<string> {
    const read = (): Set<string> => new Set(statsOf(folder.path)?.isDirectory() ? readdirSync(folder.path) : []);
    return ensured(this.#names, folder, read);
  }
}
