// The other files that one prompt renders or attaches. Each look-up is recorded, so that the next reading can tell
// whether any has changed.

import type { ReferenceResolver } from "../../formats/definition.js";
import { FileError } from "../../formats/report.js";
import { ancestorsOf, isPassedOver, joinPath, parentOf, resolveInside } from "../../trees/paths.js";
import type { FolderEntry } from "./folder.js";
import type { Scope } from "./scope.js";

export interface Used {
  file: FolderEntry;
  bytes: Buffer;
  isAttached: boolean;
}

/** What each look-up gave. It holds nothing of the reading that made it. */
export type Lookups = { path: string; isAttached: boolean; found: Buffer | string | undefined }[];

const PARTIAL_EXTENSIONS = [".md", ".liquid", ""];
const HIDDEN = "it is hidden or outside the folder";

export class References implements ReferenceResolver {
  readonly used: Used[] = [];
  readonly lookups: Lookups = [];
  readonly #scope: Scope;
  readonly #owner: FolderEntry;

  constructor(scope: Scope, owner: FolderEntry) {
    this.#scope = scope;
    this.#owner = owner;
  }

  /** From the nearest `_partials` folder that has it, looking upwards from the prompt. */
  partial(name: string): { path: string; bytes: Buffer } {
    if (name.split("/").some(isPassedOver)) throw refusal(`the partial '${name}' must be a file in _partials`);
    for (const path of partialPaths(this.#owner, name)) {
      const found = this.#lookUp(path, false);
      if (found !== undefined) return this.#use(path, found, false);
    }
    throw refusal(`there is no partial '${name}' in a _partials folder`);
  }

  /** Beside the prompt, else from the top of the folder. */
  attachment(reference: string): { path: string; bytes: Buffer } {
    let fault = HIDDEN;
    for (const path of attachmentPaths(this.#owner, reference)) {
      const found = this.#lookUp(path, true);
      if (found === undefined) fault = "there is no such file in the folder";
      else if (found !== HIDDEN) return this.#use(path, found, true);
    }
    throw refusal(`cannot attach '${reference}': ${fault}`);
  }

  #lookUp(path: string, isAttached: boolean): Buffer | string | undefined {
    const found = lookUp(this.#scope, this.#owner, path, isAttached);
    this.lookups.push({ path, isAttached, found });
    return found;
  }

  #use(path: string, found: Buffer | string, isAttached: boolean): { path: string; bytes: Buffer } {
    if (typeof found === "string") throw refusal(found);
    this.used.push({ file: this.#scope.folder.find(path) as FolderEntry, bytes: found, isAttached });
    return { path, bytes: found };
  }
}

/** A file's content, the reason why `owner` cannot have it, or nothing if it is not there. */
export function lookUp(
  scope: Scope,
  owner: FolderEntry,
  path: string,
  isAttached: boolean,
): Buffer | string | undefined {
  if (isAttached && scope.isHidden(path)) return HIDDEN;
  const file = fileAt(scope, path);
  return file && scope.borrow(file, owner);
}

export function contentOf(scope: Scope, file: FolderEntry): Buffer | undefined {
  try {
    return scope.folder.read(file);
  } catch {
    return undefined;
  }
}

export function fileAt(scope: Scope, path: string): FolderEntry | undefined {
  try {
    const item = scope.folder.find(path);
    return item?.kind === "folder" ? undefined : item;
  } catch {
    return undefined;
  }
}

export function partialPaths(owner: FolderEntry, name: string): string[] {
  return ancestorsOf(owner.path).flatMap((parent) =>
    PARTIAL_EXTENSIONS.map((extension) => joinPath(parent, `_partials/${name}${extension}`)),
  );
}

export function attachmentPaths(owner: FolderEntry, reference: string): string[] {
  return [parentOf(owner.path), ""].flatMap((parent) => resolveInside(parent, reference) ?? []);
}

function refusal(message: string): FileError {
  return new FileError("bad-reference", message);
}
