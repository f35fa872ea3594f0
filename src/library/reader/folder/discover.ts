// Finds the files that may be prompts, from their paths alone.

import { messageOf } from "../../../framework/support/errors.js";
import type { Dialect } from "../../formats/definition.js";
import { DIALECTS, matchFile } from "../../formats/dialects/index.js";
import type { ProblemId } from "../../formats/problem-ids.js";
import { isInside, parentOf } from "../../trees/paths.js";
import { keptLayout, type Layout, layoutOf } from "../layouts/layout.js";
import { isUnderHostFolder } from "../layouts/projects.js";
import type { PromptFolder } from "../layouts/prompt-folder.js";
import { isBackup, isReadme, mayBePrompt } from "./documents.js";
import { BROKEN_LINK, type FolderEntries, type FolderEntry, IN_OTHER_LIBRARY, LINK_OUTSIDE } from "./folder.js";
import { MANIFEST } from "./libraries.js";
import { type Scope, whyClosed } from "./scope.js";

export interface Candidate {
  file: FolderEntry;
  /** The file's stem, or the folder's name for a skill or pattern. */
  name: string;
  dialect: Dialect;
  /** Among a host's commands, no file is a project's document. */
  inCommands: boolean;
  place: PromptFolder;
  /** Set for a skill or pattern: its folder, and the other files there, each with its path inside. */
  own?: { folder: FolderEntry; files: [string, FolderEntry][] };
}

export interface Discovery {
  candidates: Candidate[];
  /** Ignored files and backup copies. They are not served, and may yet show that another file is an attachment. */
  passedOver: FolderEntry[];
  /** The folders that were read. */
  folders: string[];
  /** What lies outside the prompt folders of a layout that is in doubt. */
  leftOut: { layout: Layout; top: FolderEntry; items: FolderEntry[] }[];
}

interface Context {
  place: PromptFolder;
  inCommands: boolean;
  /** Set where Markdown can only be part of a skill. */
  isForSkills: boolean;
}

/** What is left of a SKILL.md that has been renamed or is being saved. */
export const SKILL_REMNANT = /^[#_]?SKILL\./;
const ORPHAN = "in a skill's folder that has no SKILL.md";
/** The refusals that a person would not expect. */
const REFUSALS: Record<string, { id: ProblemId; message: string }> = {
  [LINK_OUTSIDE]: {
    id: "outside-link",
    message: `this link leads outside the folder; to follow it, set 'links: true' for the source in ${MANIFEST}`,
  },
  [BROKEN_LINK]: { id: "left-out", message: "this link leads nowhere; mend it, or remove it" },
  [IN_OTHER_LIBRARY]: {
    id: "left-out",
    message: `this is under another ${MANIFEST}, so it is served only if that folder is named as a source`,
  },
};

export function discover(scope: Scope): Discovery {
  return new Walk(scope).found;
}

class Walk {
  readonly found: Discovery = { candidates: [], passedOver: [], folders: [], leftOut: [] };
  readonly #scope: Scope;
  /** A host's folder chooses the dialect, whether it is in the path as given or where a link leads. */
  readonly #top: string;
  /** Each real folder is walked once for each use, however many links lead to it. */
  readonly #walked = new Map<string, string>();

  constructor(scope: Scope) {
    this.#scope = scope;
    this.#top = isUnderHostFolder(scope.location) ? scope.location : scope.folder.root.real;
    scope.layout = this.#layoutAt(scope.folder.root);
    this.found.folders = this.#follow(scope.layout, scope.folder.root);
  }

  #layoutAt(top: FolderEntry): Layout {
    const scope = this.#scope;
    const now = layoutOf(scope.folder, top, scope.location, scope.problems);
    const key = scope.keyOf(top.real);
    const layout = keptLayout(now, scope.memory?.layouts.get(key));
    if (layout.kind !== "whole" || top.path === "") scope.memory?.layouts.set(key, layout);
    if (layout.kind === "whole" && now.kind !== "whole") {
      const message =
        "this folder now has a host's prompt folder. It is still read whole, but after a restart only its prompt " +
        `folders will be; to keep the rest, name them as sources in ${MANIFEST}`;
      scope.report("warning", "left-out", ".", message);
    }
    return layout;
  }

  /** Walks a layout's prompt folders in order of path, and gives their paths. */
  #follow(layout: Layout, top: FolderEntry): string[] {
    const read: string[] = [];
    const outside: FolderEntry[] = [];
    const visit = (item: FolderEntry): void => {
      const wanted = layout.folders.filter(({ path }) => isInside(path, item.path));
      const here = wanted.filter(({ path }) => path === item.path);
      if (wanted.length === 0) outside.push(item);
      else if (item.reason) this.#refuse(item);
      else if (here.length > 0) read.push(item.path);
      for (const place of item.reason ? [] : here) {
        const context = { place, inCommands: place.holds === "commands", isForSkills: place.holds === "skills" };
        if (item.kind === "folder") this.#walk(item, context, true);
        else if (place.plugin) this.#consider(item, context);
      }
      if (item.kind !== "folder" || here.length === wanted.length) return;
      for (const child of this.#scope.folder.list(item).values()) {
        if (here.length === 0 || wanted.some(({ path }) => isInside(path, child.path))) visit(child);
      }
    };
    if (layout.folders.length > 0) visit(top);
    else outside.push(...this.#scope.folder.list(top).values());
    for (const item of outside) this.#scope.skip(item, item.reason ?? `outside the ${layout.kind}'s prompt folders`);
    if (layout.isInDoubt) this.found.leftOut.push({ layout, top, items: outside });
    return read;
  }

  #walk(parent: FolderEntry, outer: Context, isTop = false): void {
    const scope = this.#scope;
    const { place } = outer;
    const context = { ...outer, inCommands: outer.inCommands || parent.name === "commands" };
    try {
      const items = this.#enter(parent, place);
      if (!items) return;
      const isWhole = place.holds === "anything";
      const pattern = isWhole && !context.inCommands && !context.isForSkills ? patternOf(parent, items) : undefined;
      const layout = isWhole && !isTop && !pattern && !context.inCommands ? this.#layoutAt(parent) : undefined;
      if (layout && layout.kind !== "whole" && !skillFileIn(parent, items)) this.#follow(layout, parent);
      else if (!this.#takeSkill(parent, items, context)) this.#takeFiles(parent, items, context, pattern, isTop);
    } catch (error) {
      scope.report("error", "unreadable", parent.path || ".", `the folder cannot be read: ${messageOf(error)}`);
    }
  }

  #enter(parent: FolderEntry, { extension = "" }: PromptFolder): FolderEntries | undefined {
    if (this.#scope.folder.isInOtherLibrary(parent)) return void this.#refuse({ ...parent, reason: IN_OTHER_LIBRARY });
    const twin = this.#walked.get(parent.real + extension);
    if (twin === undefined) {
      this.#walked.set(parent.real + extension, parent.path);
      return this.#scope.folder.list(parent);
    }
    if (twin !== parent.path) this.#scope.skip(parent, `the same folder as ${twin || "."}`);
    return undefined;
  }

  /** Says whether the folder is a skill's. */
  #takeSkill(folder: FolderEntry, items: FolderEntries, context: Context): boolean {
    const scope = this.#scope;
    const file = skillFileIn(folder, items);
    if (!file) {
      const remnant = [...items.values()].find(({ name }) => SKILL_REMNANT.test(name));
      if (!remnant) return false;
      const fault = remnant.reason ? `whose SKILL.md is ${remnant.reason}` : `with ${remnant.name} and no SKILL.md`;
      scope.skip(folder, `a skill ${fault}`);
      if (remnant.reason === LINK_OUTSIDE) this.#refuse(remnant);
      else scope.report("warning", "left-out", remnant.path, `nothing is served from a skill ${fault}`);
      return true;
    }
    const { place, inCommands } = context;
    const files = scope
      .filesUnder(folder, file, (item, reason) => (item.reason ? this.#refuse(item) : scope.skip(item, reason)))
      .filter(([, item]) => item !== file);
    const own = { folder, files };
    this.found.candidates.push({ file, name: folder.name, dialect: DIALECTS.skill, inCommands, place, own });

    // A skill inside a skill is part of the outer one. Outside a plugin it is a skill of its own too.
    const inner: FolderEntry[] = [];
    for (const [path, item] of files) {
      const parent = item.name === "SKILL.md" && !place.plugin && scope.folder.find(parentOf(item.path));
      if (parent && path !== item.name) inner.push(parent);
    }
    for (const [, item] of files) {
      if (!inner.some(({ path }) => isInside(item.path, path)))
        scope.skip(item, `a supporting file of the skill '${folder.name}'`);
    }
    for (const parent of inner) this.#walk(parent, context, true);
    return true;
  }

  #takeFiles(
    parent: FolderEntry,
    items: FolderEntries,
    context: Context,
    pattern: FolderEntry | undefined,
    isTop: boolean,
  ): void {
    const scope = this.#scope;
    const { place, inCommands } = context;
    const beside: [string, FolderEntry][] = [];
    let orphan: FolderEntry | undefined;
    for (const item of items.values()) {
      const closed = whyClosed(item);
      if (closed && closed === item.reason) this.#refuse(item);
      else if (closed) scope.skip(item, closed);
      else if (item.name === "_partials") scope.skip(item, "partials, for other prompts to render");
      else if (place.holds === "anything" && scope.isIgnored(item, scope.folder.root))
        this.#passOver(item, "ignored by git");
      else if (item.kind === "folder") {
        const isForSkills = !inCommands && (parent.name === "skills" || item.name === "references");
        if (place.plugin && context.isForSkills && !isTop) scope.skip(item, ORPHAN);
        else this.#walk(item, { ...context, isForSkills: context.isForSkills || isForSkills });
      } else if (item === pattern) {
        const own = { folder: parent, files: beside };
        this.found.candidates.push({ file: item, name: parent.name, dialect: DIALECTS.fabric, inCommands, place, own });
      } else if (pattern) {
        beside.push([item.name, item]);
        scope.skip(item, "beside a Fabric pattern's system.md");
      } else if (context.isForSkills) {
        scope.skip(item, ORPHAN);
        if (!place.plugin && mayBePrompt(item)) orphan ??= item;
      } else if (isBackup(item, items)) this.#passOver(item, "a backup copy");
      else this.#consider(item, context);
    }
    if (!orphan) return;
    const message = `this file is ${ORPHAN}, so it is not served; if it is a prompt, move it, or rename the folder`;
    scope.report("warning", "left-out", orphan.path, message);
  }

  #consider(file: FolderEntry, { place, inCommands }: Context): void {
    file.match ??= matchFile(`${this.#top}/${file.path}`);
    const { match } = file;
    if (!match) this.#scope.skip(file, "neither Markdown nor TOML");
    else if (isReadme(file, match.name)) this.#scope.skip(file, "a README");
    else if (!file.name.endsWith(place.extension ?? "")) this.#scope.skip(file, "not a command of the plugin's host");
    else this.found.candidates.push({ file, name: match.name, dialect: match.dialect, inCommands, place });
  }

  #passOver(item: FolderEntry, reason: string): void {
    this.#scope.skip(item, reason);
    if (item.kind === "file" && /\.(?:md|markdown)\b/i.test(item.name)) this.found.passedOver.push(item);
  }

  #refuse(item: FolderEntry): void {
    this.#scope.skip(item, item.reason as string);
    const warning = REFUSALS[item.reason as string];
    if (warning) this.#scope.report("warning", warning.id, item.path, warning.message);
  }
}

/** Elsewhere than under `skills`, a `skill.md` is an ordinary prompt about skills. */
function skillFileIn(parent: FolderEntry, items: FolderEntries): FolderEntry | undefined {
  const misspelt = items.get("skill.md") ?? items.get("Skill.md") ?? items.get("SKILL.MD");
  const file = items.get("SKILL.md") ?? (misspelt && parent.real.includes("/skills/") ? misspelt : undefined);
  return file?.kind === "file" ? file : undefined;
}

/** A library may hold a prompt called `system` among its others. That does not make it one pattern. */
function patternOf(parent: FolderEntry, items: FolderEntries): FolderEntry | undefined {
  const system = items.get("system.md");
  if (system?.kind !== "file" || parent.name === "prompts") return undefined;
  const isOtherPrompt = (name: string): boolean => !/^(system|user|readme)\.md$/i.test(name) && !!matchFile(name);
  return parent.path === "" && [...items.keys()].some(isOtherPrompt) ? undefined : system;
}
