// A skill's rule covers all that really lies in its folder, by whatever link or reference a file is reached.

import type { AccessRules } from "../../../framework/access/rule.js";
import { DIALECTS } from "../../formats/dialects/index.js";
import { holdsAccessRule, isRestricted, mentionsRule } from "../../formats/header/access.js";
import { parentOf, pathFrom } from "../../trees/paths.js";
import { SKILL_REMNANT } from "../folder/discover.js";
import type { FolderEntry } from "../folder/folder.js";
import { isAboveTree, listingOf } from "../folder/libraries.js";
import type { Scope } from "../folder/scope.js";
import type { SourceFile } from "./entries.js";

export interface Guard {
  /** The skill's real folder. */
  folder: string;
  /** Absent if it cannot be read now. Then nobody meets it. */
  rule?: AccessRules;
}

export class Guards {
  readonly #scope: Scope;
  readonly #skills = new Map<string, SourceFile>();
  /** The real paths of each `skill.md` that lies in a subfolder of a skill, and so is not read. */
  readonly #unread = new Set<string>();
  readonly #chains = new Map<string, readonly Guard[]>([["", []]]);

  constructor(scope: Scope, entries: Iterable<SourceFile>) {
    this.#scope = scope;
    for (const entry of entries) {
      const { dialect, own, file } = entry.candidate;
      if (own && dialect === DIALECTS.skill) this.#skills.set(own.folder.real, entry);
      else if (isMisnamedSkill(entry)) this.#skills.set(parentOf(file.real), entry);
      for (const [path, { real }] of own?.files ?? []) if (/\/skill\.md$/i.test(path)) this.#unread.add(real);
    }
  }

  /** The guards of a real folder and of those above it, outermost first. */
  of(folder: string): readonly Guard[] {
    let chain = this.#chains.get(folder);
    if (!chain) {
      const [outer, own] = [this.of(parentOf(folder)), this.#guardAt(folder)];
      chain = own ? [...outer, own] : outer;
      this.#chains.set(folder, chain);
    }
    return chain;
  }

  /** Why a file cannot be served by a prompt that is under the guards `held`, if it cannot. */
  refusal(file: FolderEntry, held: readonly Guard[]): string | undefined {
    const guard = this.of(parentOf(file.real)).find((each) => !held.includes(each));
    return (
      guard && `${file.path} belongs to the skill in ${this.pathOf(guard)}, whose access rule would not apply here`
    );
  }

  pathOf({ folder }: Guard): string {
    const { root } = this.#scope.folder;
    return this.#scope.folder.holds(folder) ? pathFrom(root.real, folder) || "." : folder;
  }

  #guardAt(folder: string): Guard | undefined {
    const remembered = this.#scope.memory?.restrictedFolders;
    const key = this.#scope.keyOf(folder);
    const skill = this.#skills.get(folder);
    const rule = skill?.compiled.reading.skipped ? undefined : skill?.compiled.reading.access;
    if (rule && !isRestricted(rule)) {
      // Only a whole, good file plainly opens a skill.
      if (skill?.compiled.version) remembered?.delete(key);
      return remembered?.has(key) ? { folder } : undefined;
    }
    if (rule || this.#seemsRestricted(folder)) remembered?.add(key);
    else if (!skill && !remembered?.has(key)) return undefined;
    return { folder, rule };
  }

  /** For a SKILL.md that is broken, renamed, or outside the folders that are read. */
  #seemsRestricted(real: string): boolean {
    const { folder } = this.#scope;
    if (isAboveTree(folder.tree, real)) return false;
    // Outside the source, or under another name, a good file has not been read either. A word in its text must not count.
    const hasRule = (name: string, bytes: Buffer): boolean =>
      folder.holds(real) && SKILL_REMNANT.test(name) ? mentionsRule(bytes) : holdsAccessRule("SKILL.md", bytes);
    try {
      for (const [name, kind] of folder.holds(real) ? folder.tree.list(real) : listingOf(folder.tree, real)) {
        const isUnread = this.#unread.size > 0 && this.#unread.has(`${real}/${name}`);
        if (!(SKILL_REMNANT.test(name) || isUnread) || kind === "folder") continue;
        const file = kind === "link" ? folder.tree.follow(`${real}/${name}`)?.path : `${real}/${name}`;
        if (file === undefined || hasRule(name, folder.tree.read(file))) return true;
      }
      return false;
    } catch {
      return true;
    }
  }
}

/** A `skill.md` in a folder of its own may be meant as a SKILL.md, so any rule of its covers that folder. */
function isMisnamedSkill({
  candidate: { file, place, inCommands },
  compiled: { bytes, version },
}: SourceFile): boolean {
  if (file.name.toLowerCase() !== "skill.md") return false;
  return !inCommands && parentOf(file.path) !== place.path && (version !== undefined || !bytes || mentionsRule(bytes));
}
