// What a running server remembers, so that a fault, a deletion or a change of branch can only take things away.
//
// A file is often no prompt only because of another: the prompt that attaches it, its skill's SKILL.md, a .gitignore,
// a project's package.json. A new reading cannot tell that the other has gone, so the server keeps what it has seen.
// Paths are from the top of the library.

import type { AccessRules } from "../../framework/access/rule.js";
import { digestOf } from "../formats/digest.js";
import { ancestorsOf } from "../trees/paths.js";
import type { Layout } from "./layouts/layout.js";
import type { Manifest } from "./manifest/manifest.js";

/** A file that is part of a prompt or skill, and so no prompt itself. */
export interface Part {
  bytes: Buffer;
  /** As in "it was attached by incident.md". */
  role: string;
}

export class Memory {
  readonly layouts = new Map<string, Layout>();
  readonly ignored = new Set<string>();
  /** Each file of git's patterns, by its location, as it was last read whole on each branch. */
  readonly patternFiles = new Map<string, Map<string, Buffer>>();
  /** The folders that have been a skill's or a pattern's, each with the role of its files. */
  readonly ownedFolders = new Map<string, string>();
  /** The files that a restricted prompt has attached, until an open one does. */
  readonly claims = new Map<string, { owner: string; rule: AccessRules }>();
  /** The folders of skills that had a rule when it could last be read. */
  readonly restrictedFolders = new Set<string>();
  /** The locations of the folders that a source has kept out of, since they had a manifest of their own. */
  readonly libraries = new Set<string>();
  /** Each manifest that has named sources, as it was last read whole, by its folder's location. */
  readonly manifests = new Map<string, { bytes: Buffer; manifest: Manifest }>();
  /** The locations of the sources that have had a rule. */
  readonly restrictedSources = new Set<string>();
  #parts = new Map<string, Part>();
  readonly #formerParts = new Map<string, { role: string; hadHeader: boolean }>();
  /** By digest, since the file may have been renamed. */
  readonly #formerContents = new Map<string, string>();

  /** Takes the parts that a reading has found in the whole library, and remembers those that are parts no more. */
  setParts(parts: Map<string, Part>): void {
    for (const [path, { bytes, role }] of this.#parts) {
      if (parts.has(path)) continue;
      this.#formerParts.set(path, { role, hadHeader: /^\W*---/.test(bytes.toString("utf8", 0, 64)) });
      this.#formerContents.set(digestOf(bytes), role);
    }
    this.#parts = parts;
  }

  /**
   * What a file that now looks like a prompt used to be. To give it a header, when it had none, plainly makes it a
   * prompt. `fresh` is its content, if that is new since the last reading.
   */
  formerRoleOf(path: string, hasHeader: boolean, fresh: Buffer | undefined): string | undefined {
    const moved = fresh && this.#formerContents.size > 0 ? this.#formerContents.get(digestOf(fresh)) : undefined;
    if (moved) this.#formerParts.set(path, { role: moved, hadHeader: hasHeader });
    const former = this.#formerParts.get(path);
    if (former && (former.hadHeader || !hasHeader)) return former.role;
    if (hasHeader || this.ownedFolders.size === 0) return undefined;
    return ancestorsOf(path)
      .map((folder) => this.ownedFolders.get(folder))
      .find(Boolean);
  }
}
