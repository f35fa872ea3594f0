// The hosts' own folders, in a project and in the user's home.

import { homedir } from "node:os";
import { HOST_LAYOUTS } from "../../../framework/hosts/hosts.js";
import { isInside, joinPath, withSlashes } from "../../trees/paths.js";
import type { Folder } from "../folder/folder.js";
import { FILE_KINDS, ITEM_KINDS, isComponentKind } from "../kinds.js";
import type { ItemFolder } from "./item-folder.js";

type NamedHostLayout = (typeof HOST_LAYOUTS)[number];

const HOME_FOLDERS = HOST_LAYOUTS.flatMap(({ homes }) => homes);

export function isUnderHostFolder(path: string): boolean {
  return HOME_FOLDERS.some((name) => `${path}/`.includes(`/${name}/`));
}

export function isInHostsHome(path: string): boolean {
  return HOME_FOLDERS.some((name) => isInside(path, `${withSlashes(homedir())}/${name}`));
}

/** If one of `paths` is a host's own folder, such as `~/.claude` or `~/.claude/agents`: what is read of it. */
export function foldersInHostsOwn(paths: string[]): ItemFolder[] | undefined {
  const endsWith = (name: string): boolean => paths.some((path) => path.endsWith(`/${name}`));
  for (const layout of HOST_LAYOUTS) {
    for (const name of [layout.project, ...layout.homes]) {
      if (endsWith(name)) {
        const prompts = [...new Set([...layout.prompts, "commands", "prompts"])];
        return itemFolders({ ...layout, prompts }, "");
      }
      const inner = itemFolders(layout, name).find(({ path, holds }) => isComponentKind(holds) && endsWith(path));
      if (inner) return [{ ...inner, path: "" }];
    }
  }
  return undefined;
}

/** A refused link counts as what it stands for: to read the rest whole would serve the project's private notes. */
export function hostFoldersIn(folder: Folder): ItemFolder[] {
  return HOST_LAYOUTS.flatMap((layout) => itemFolders(layout, layout.project)).filter(({ path }) => folder.reach(path));
}

/** Whether a host has left its mark. A library may well have rules or subagents for those who work on it. */
export function isProject(folder: Folder, present: ItemFolder[]): boolean {
  const isProven = HOST_LAYOUTS.some(({ isProof, project }) => isProof && folder.find(project));
  return isProven || present.some(({ holds }) => !isComponentKind(holds));
}

function itemFolders(layout: NamedHostLayout, parent: string): ItemFolder[] {
  return ITEM_KINDS.flatMap((holds) => {
    const { hostKey } = FILE_KINDS[holds];
    return (hostKey ? layout[hostKey] : []).map((name) => ({ path: joinPath(parent, name), holds, host: layout.host }));
  });
}
