// Finds the files that may be items, from their paths alone.

import { messageOf } from "../../../framework/support/errors.js";
import { groupBy } from "../../../framework/support/maps.js";
import type { Dialect } from "../../formats/definition.js";
import { DIALECTS, matchFile } from "../../formats/dialects/index.js";
import { isInside, parentOf, pathFrom } from "../../trees/paths.js";
import { FILE_KINDS, type ItemKind, isComponentKind, isSettingsKind, kindByEnding } from "../kinds.js";
import { isUnderHostFolder } from "../layouts/host-folders.js";
import type { ItemFolder, PluginFolder } from "../layouts/item-folder.js";
import { type Layout, layoutOfSubfolder } from "../layouts/layout.js";
import { isBackup, isReadme, mayBePrompt, patternIn, skillFileIn } from "./documents.js";
import type { FolderEntries, FolderEntry } from "./folder.js";
import { PARTIALS, type PlacedFile, type SourceScope, whyClosed } from "./scope.js";

export interface Candidate {
  kind: ItemKind;
  file: FolderEntry;
  /** The file's stem, or the folder's name for a skill or pattern. */
  name: string;
  /** Of a prompt or skill. */
  dialect?: Dialect;
  /** Of any other kind: the host that it is written for. */
  host?: string;
  /** Among a host's commands, no file is a project's document. */
  inCommands: boolean;
  place: ItemFolder;
  /** Set for a skill or pattern: its folder, and the other files there. Without it, the `loose` ones would be prompts. */
  own?: { folder: FolderEntry; files: PlacedFile[]; loose: FolderEntry[] };
}

export interface Discovery {
  candidates: Candidate[];
  plugins: PluginFolder[];
  /** The folders that were read. */
  folders: string[];
  /** What lies outside the prompt folders of a layout that is in doubt. */
  leftOut: { layout: Layout; top: FolderEntry; items: FolderEntry[] }[];
}

interface WalkContext {
  place: ItemFolder;
  inCommands: boolean;
  /** Set where Markdown can only be part of a skill. */
  isForSkills: boolean;
}

const ORPHAN = "in a skill's folder that has no SKILL.md";

/** Follows the scope's layout. */
export function discover(scope: SourceScope): Discovery {
  return new DiscoveryWalk(scope).found;
}

class DiscoveryWalk {
  readonly found: Discovery = { candidates: [], plugins: [], folders: [], leftOut: [] };
  readonly #scope: SourceScope;
  /** A host's folder chooses the dialect, whether it is in the path as given or where a link leads. */
  readonly #top: string;
  /** What has been read, so that neither a second link nor a second manifest has it read again. */
  readonly #seen = new Map<string, string>();
  /** In a folder that is read whole, the paths that hold one kind. */
  readonly #reserved: Set<string>;

  constructor(scope: SourceScope) {
    const { layout, folder, location } = scope;
    this.#scope = scope;
    this.#top = isUnderHostFolder(location) ? location : folder.root.real;
    this.#reserved = new Set(layout.kind === "whole" ? layout.folders.map(({ path }) => path) : []);
    this.found.folders = this.#follow(layout, folder.root);
  }

  /** Walks a layout's folders in order of path, and gives their paths. */
  #follow(layout: Layout, top: FolderEntry): string[] {
    const scope = this.#scope;
    const read: string[] = [];
    const outside: FolderEntry[] = [];
    /** `wanted` has the layout's folders that are the item, or inside it. */
    const visit = (item: FolderEntry, wanted: ItemFolder[]): void => {
      const here = wanted.filter(({ path }) => path === item.path);
      if (wanted.length === 0) {
        outside.push(item);
        return;
      }
      if (item.reason) {
        scope.skip(item, item.reason);
        return;
      }
      if (here.length > 0 && item.kind === "folder" && !read.includes("")) read.push(item.path);
      for (const place of here) {
        const context = { place, inCommands: place.holds === "prompt", isForSkills: place.holds === "skill" };
        if (item.kind === "folder") this.#walk(item, context, true);
        else if (place.plugin || isSettingsKind(place.holds)) this.#consider(item, context);
      }
      if (item.kind !== "folder" || here.length === wanted.length) return;
      const isReadWithParent = here.length > 0 || layout.kind === "whole";
      const byChild = groupBy(wanted, ({ path }) => pathFrom(item.path, path).split("/", 1)[0]);
      for (const child of scope.folder.list(item).values()) {
        if (!isReadWithParent || byChild.has(child.name)) visit(child, byChild.get(child.name) ?? []);
      }
    };
    if (layout.folders.length > 0)
      visit(
        top,
        layout.folders.filter(({ path }) => isInside(path, top.path)),
      );
    else outside.push(...scope.folder.list(top).values());
    const reason = `outside the ${layout.kind}'s prompt folders`;
    for (const item of outside) scope.skipped.push({ file: item.path, reason });
    if (layout.isInDoubt) this.found.leftOut.push({ layout, top, items: outside });
    this.found.plugins.push(...layout.plugins);
    return read;
  }

  #walk(parent: FolderEntry, outer: WalkContext, isTop = false): void {
    const scope = this.#scope;
    const { place } = outer;
    const context = { ...outer, inCommands: outer.inCommands || parent.name === "commands" };
    if (scope.isInInnerSource(parent) || this.#isSeen(parent, place)) return;
    try {
      const items = scope.folder.list(parent);
      const skill = items.get(skillFileIn(parent.real, items) ?? "");
      const mayHoldAnything = place.holds === "anything" && !context.inCommands;
      const pattern = mayHoldAnything && !context.isForSkills ? patternIn(parent, items) : undefined;
      const mayHaveOwnLayout = mayHoldAnything && !isTop && !pattern && !skill;
      const layout = mayHaveOwnLayout && layoutOfSubfolder(scope.folder, parent, scope.problems);
      if (skill?.reason) scope.skip(skill, skill.reason);
      else if (skill) this.#takeSkill(parent, skill, context);
      else if (layout && layout.kind !== "whole") this.#follow(layout, parent);
      else this.#takeFiles(parent, items, context, pattern, isTop);
    } catch (error) {
      scope.report("error", "unreadable", parent.path || ".", `the folder cannot be read: ${messageOf(error)}`);
    }
  }

  /** A folder that was reached through a link is still read by its own path, since the link may be under other rules. */
  #isSeen(item: FolderEntry, { holds, extension, name }: ItemFolder): boolean {
    const key = [item.real, isComponentKind(holds) && holds, extension, name].join();
    const twin = this.#seen.get(key);
    if (twin === undefined || (twin !== item.path && item.via.length === 0)) {
      this.#seen.set(key, item.path);
      return false;
    }
    if (twin !== item.path) this.#scope.skip(item, `the same folder as ${twin || "."}`);
    return true;
  }

  #takeSkill(folder: FolderEntry, file: FolderEntry, context: WalkContext): void {
    const scope = this.#scope;
    const { place, inCommands, isForSkills } = context;
    const onSkip = (item: FolderEntry, reason: string): void => scope.skip(item, reason);
    const files = scope.filesUnder(folder, file, { onSkip }).filter(([, item]) => item !== file);

    // A skill inside a skill is part of the outer one. Outside a plugin it is a skill of its own too.
    const inner = files
      .filter(([path]) => !place.plugin && path.endsWith("/SKILL.md") && !/(?:^|\/)\./.test(path))
      .flatMap(([, item]) => scope.folder.find(parentOf(item.path)) ?? []);
    const supporting = files.filter(([, item]) => !inner.some(({ path }) => isInside(item.path, path)));
    const loose = supporting
      .filter(([path, item]) => !isForSkills && mayBePrompt(item) && !/(?:^|\/)(?:\.|references\/)/.test(path))
      .map(([, item]) => item);
    const own = { folder, files, loose };
    this.found.candidates.push({
      kind: "skill",
      file,
      name: folder.name,
      dialect: DIALECTS.skill,
      inCommands,
      place,
      own,
    });
    for (const [, item] of supporting) scope.skip(item, `a supporting file of the skill '${folder.name}'`);
    for (const parent of inner) this.#walk(parent, context, true);
  }

  #takeFiles(
    parent: FolderEntry,
    items: FolderEntries,
    context: WalkContext,
    pattern: FolderEntry | undefined,
    isTop: boolean,
  ): void {
    const scope = this.#scope;
    const { place, inCommands } = context;
    const beside: FolderEntry[] = [];
    let orphan: FolderEntry | undefined;
    for (const item of items.values()) {
      if (this.#reserved.has(item.path)) continue;
      // Collections sort their skills into folders such as `skills/.curated`.
      const isShelf = item.kind === "folder" && parent.name === "skills" && /^\.(?!git$)/.test(item.name);
      const closed = isShelf ? undefined : whyClosed(item);
      if (closed) scope.skip(item, closed);
      else if (item.name === "_partials") scope.skip(item, PARTIALS);
      else if (!place.host && scope.isIgnored(item, scope.folder.root)) scope.skip(item, "ignored by git");
      else if (item.kind === "folder") {
        const isForSkills = !inCommands && (parent.name === "skills" || item.name === "references");
        if (place.plugin && context.isForSkills && !isTop) scope.skip(item, ORPHAN);
        else this.#walk(item, { ...context, isForSkills: context.isForSkills || isForSkills }, isShelf);
      } else if (pattern) {
        if (item !== pattern) beside.push(item);
      } else if (context.isForSkills) {
        scope.skip(item, ORPHAN);
        if (!place.plugin && mayBePrompt(item)) orphan ??= item;
      } else if (isBackup(item, items)) scope.skip(item, "a backup copy");
      else this.#consider(item, context);
    }
    if (pattern) {
      const own = { folder: parent, files: [], loose: beside.filter(mayBePrompt) };
      const { fabric: dialect } = DIALECTS;
      this.found.candidates.push({ kind: "prompt", file: pattern, name: parent.name, dialect, inCommands, place, own });
      for (const item of beside) scope.skip(item, "beside a Fabric pattern's system.md");
    }
    if (!orphan) return;
    const message = `this file is ${ORPHAN}, so it is not served; if it is a prompt, move it, or rename the folder`;
    scope.report("warning", "left-out", orphan.path, message);
  }

  #consider(file: FolderEntry, { place, inCommands }: WalkContext): void {
    const scope = this.#scope;
    const isNamed = place.path === file.path;
    if (isNamed && (scope.isInInnerSource(file) || this.#isSeen(file, place))) return;
    const item = this.#classify(file, place);
    if (typeof item === "string") scope.skip(file, item);
    else if (isNamed && scope.isIgnored(file, scope.folder.root)) scope.skip(file, "ignored by git");
    else this.found.candidates.push({ ...item, name: place.name ?? item.name, file, inCommands, place });
  }

  /** What a file is, or why it is no item. */
  #classify(file: FolderEntry, place: ItemFolder): Pick<Candidate, "kind" | "name" | "dialect" | "host"> | string {
    const { holds, host = "claude", inline, extension = "" } = place;
    if (inline !== undefined && holds === "prompt") return { kind: holds, name: "", dialect: DIALECTS.command };
    const byEnding = kindByEnding(file.name);
    if (byEnding) return { ...byEnding, host: place.plugin ? host : byEnding.host };
    if (isComponentKind(holds) && !file.name.endsWith(".prompt.md")) {
      const name = FILE_KINDS[holds].files?.exec(file.name)?.[1];
      if (name === undefined) return "not of its folder's kind";
      if (isReadme(file, name)) return "a README";
      return { kind: holds, name: name === "AGENT" ? folderName(file) : name, host };
    }
    file.match ??= matchFile(`${this.#top}/${file.path}`);
    if (!file.match) return "neither Markdown nor TOML";
    if (isReadme(file, file.match.name)) return "a README";
    return file.name.endsWith(extension) ? { kind: "prompt", ...file.match } : "not a command of the plugin's host";
  }
}

/** Devin keeps a subagent in `NAME/AGENT.md`. */
function folderName({ path }: FolderEntry): string {
  return path.split("/").at(-2) ?? path;
}
