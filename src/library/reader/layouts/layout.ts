// Which parts of a folder are read. Only a library, or a folder that shows no sign of being anything else, is read whole.

import type { Problem } from "../../formats/report.js";
import { joinPath } from "../../trees/paths.js";
import type { Folder, FolderEntry } from "../folder/folder.js";
import { FILE_KINDS, ITEM_KINDS, type ItemKind, isComponentKind, isSettingsKind } from "../kinds.js";
import { signOfCode } from "./code-projects.js";
import { foldersInHostsOwn, hostFoldersIn, isProject } from "./host-folders.js";
import type { ItemFolder, PluginFolder } from "./item-folder.js";
import { readPlugins } from "./plugins.js";

export interface Layout {
  kind: "whole" | "project" | "plugin" | "host";
  folders: ItemFolder[];
  plugins: PluginFolder[];
  /** The file that shows it to be a code project. */
  code?: string;
  /** Set if it may be a library of prompts after all, so that what is left out is worth a warning. */
  isInDoubt?: boolean;
}

/** Whether the library's manifest lies in a source's folder, names that folder, or says nothing of what it holds. */
export type Standing = "has manifest" | "named" | "unknown";

const COMPONENT_KINDS = ITEM_KINDS.filter(isComponentKind);
/** A project's hooks and MCP settings are about that project. */
const TEXT_KINDS = COMPONENT_KINDS.filter((kind) => !isSettingsKind(kind));

/** Of a source's folder. `location` is its path as it was given. */
export function layoutOfSource(folder: Folder, location: string, standing: Standing, problems: Problem[]): Layout {
  const { root } = folder;
  const own = foldersInHostsOwn([location, root.real]);
  if (own) return { kind: "host", folders: own, plugins: [] };

  const isSkill = folder.list(root).has("SKILL.md");
  const atTop = (kinds: ItemKind[]): ItemFolder[] =>
    kinds.flatMap((holds) => (isSkill ? [] : FILE_KINDS[holds].paths.map((path) => ({ path, holds }))));
  const hosts = hostFoldersIn(folder);
  const hasHostsMark = isProject(folder, hosts);
  const plugins = readPlugins(folder, root, problems);
  if (plugins) {
    const isOnePlugin = plugins.plugins.some(({ path }) => path === "");
    const beside = [...hosts, ...atTop(isOnePlugin ? [] : TEXT_KINDS), ...atTop(hasHostsMark ? ["skill"] : [])];
    return { kind: "plugin", plugins: plugins.plugins, folders: [...plugins.folders, ...beside] };
  }

  // A skill may have scripts, and their packages. So may a library.
  const code = isSkill || standing === "has manifest" ? undefined : signOfCode(folder, root);
  const isWhole = standing === "has manifest" || (!hasHostsMark && (!code || standing === "named"));
  if (isWhole) return { ...whole(root), folders: [...whole(root).folders, ...hosts, ...atTop(COMPONENT_KINDS)] };
  const folders = [...hosts, ...commonFolders(root), ...atTop(TEXT_KINDS)];
  return { kind: "project", folders, plugins: [], code, isInDoubt: !code || !hosts.some(holdsPrompts) };
}

/** Of a folder inside one that is read whole. */
export function layoutOfSubfolder(folder: Folder, top: FolderEntry, problems: Problem[]): Layout {
  const plugins = readPlugins(folder, top, problems);
  if (plugins) return { kind: "plugin", ...plugins };
  const code = signOfCode(folder, top);
  return code ? { kind: "project", folders: commonFolders(top), plugins: [], code, isInDoubt: true } : whole(top);
}

function whole({ path }: FolderEntry): Layout {
  return { kind: "whole", folders: [{ path, holds: "anything" }], plugins: [] };
}

/** What any project may keep its prompts in. */
function commonFolders(top: FolderEntry): ItemFolder[] {
  return ["prompts", "skills"].map((name) => ({ path: joinPath(top.path, name), holds: "anything" }));
}

function holdsPrompts({ holds }: ItemFolder): boolean {
  return !isComponentKind(holds);
}
