// The other files that one prompt renders or attaches. Each look-up is recorded, so that the next reading can tell
// whether any has changed.

import { messageOf } from "../../../framework/support/errors.js";
import type { Referenced, ReferenceResolver } from "../../formats/definition.js";
import { FileError } from "../../formats/report.js";
import { ancestorsOf, isPassedOver, joinPath, parentOf, resolveInside } from "../../trees/paths.js";
import type { FolderEntry } from "./folder.js";
import type { SourceScope } from "./scope.js";

/** What a tag named, and the file or the fault that this gave. It holds nothing of the reading that made it. */
export interface Lookup {
  reference: string;
  isAttached: boolean;
  found?: Referenced & { real: string };
  fault?: string;
}

const PARTIAL_EXTENSIONS = [".md", ".liquid", ""];

export class References implements ReferenceResolver {
  readonly lookups: Lookup[] = [];
  readonly #scope: SourceScope;
  readonly #owner: FolderEntry;

  constructor(scope: SourceScope, owner: FolderEntry) {
    this.#scope = scope;
    this.#owner = owner;
  }

  partial(name: string): Referenced {
    return this.#use(name, false);
  }

  attachment(reference: string): Referenced {
    return this.#use(reference, true);
  }

  /** Whether a look-up of an earlier reading would give the same now. */
  isCurrent({ reference, isAttached, found, fault }: Lookup): boolean {
    const now = this.lookUp(reference, isAttached);
    const isSameFile = now.found?.path === found?.path && now.found?.real === found?.real;
    return isSameFile && now.found?.bytes === found?.bytes && now.fault === fault;
  }

  #use(reference: string, isAttached: boolean): Referenced {
    const lookup = this.lookUp(reference, isAttached);
    this.lookups.push(lookup);
    if (!lookup.found) throw new FileError("bad-reference", lookup.fault as string);
    return lookup.found;
  }

  /** Records nothing. */
  lookUp(reference: string, isAttached: boolean): Lookup {
    try {
      const file = isAttached ? this.#findAttachment(reference) : this.#findPartial(reference);
      const refusal = this.#scope.whyNotUsable(file, this.#owner);
      if (refusal) throw new Error(`${file.path} is ${refusal}`);
      const found = { path: file.path, real: file.real, bytes: this.#scope.folder.read(file) };
      return { reference, isAttached, found };
    } catch (error) {
      return { reference, isAttached, fault: messageOf(error) };
    }
  }

  /** From the nearest `_partials` folder that has it, looking upwards from the prompt. */
  #findPartial(name: string): FolderEntry {
    const paths = ancestorsOf(this.#owner.path).flatMap((parent) =>
      PARTIAL_EXTENSIONS.map((extension) => joinPath(parent, `_partials/${name}${extension}`)),
    );
    const file = name.split("/").some(isPassedOver) ? undefined : this.#firstFile(paths);
    if (!file) throw new Error(`there is no partial '${name}' in a _partials folder`);
    return file;
  }

  /** Beside the prompt, else from the top of the folder. */
  #findAttachment(reference: string): FolderEntry {
    const paths = [parentOf(this.#owner.path), ""]
      .flatMap((parent) => resolveInside(parent, reference) ?? [])
      .filter((path) => !this.#scope.isHidden(path));
    const file = this.#firstFile(paths);
    if (file) return file;
    const why = paths.length > 0 ? "there is no such file in the folder" : "it is hidden or outside the folder";
    throw new Error(`cannot attach '${reference}': ${why}`);
  }

  #firstFile(paths: string[]): FolderEntry | undefined {
    for (const path of paths) {
      const item = this.#scope.folder.find(path);
      if (item && item.kind !== "folder") return item;
    }
    return undefined;
  }
}
