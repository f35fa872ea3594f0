// Which parts of a folder are read. Only a folder that shows no sign of being anything else is read whole.

import type { Problem } from "../../formats/report.js";
import type { Folder, FolderEntry } from "../folder/folder.js";
import { pluginFolders } from "./plugins.js";
import { commonFolders, hostFolders, projectFolders, signOfCode } from "./projects.js";
import type { PromptFolder } from "./prompt-folder.js";

export interface Layout {
  kind: "whole" | "project" | "plugin" | "host";
  folders: PromptFolder[];
  /** The file that shows it to be a code project. */
  code?: string;
  /** Set if it may be a library of prompts after all, so that what is left out is worth a warning. */
  isInDoubt?: boolean;
}

/** `location` is the folder's path as it was given. A folder below the source's top is no host's, and no host's project. */
export function layoutOf(folder: Folder, top: FolderEntry, location: string, problems: Problem[]): Layout {
  const isRoot = top === folder.root;
  const own = isRoot && hostFolders([location, top.real]);
  if (own) return { kind: "host", folders: own };

  const hosts = isRoot ? projectFolders(folder) : undefined;
  const plugins = pluginFolders(folder, top, problems);
  if (plugins) {
    const skills: PromptFolder[] = hosts ? [{ path: "skills", holds: "skills" }] : [];
    return { kind: "plugin", folders: [...plugins, ...(hosts ?? []), ...skills] };
  }
  // A skill may have scripts, and their packages.
  const code = folder.list(top).has("SKILL.md") ? undefined : signOfCode(folder, top);
  if (!hosts && !code) return { kind: "whole", folders: [{ path: top.path, holds: "anything" }] };
  const isInDoubt = !code || !hosts?.length;
  return { kind: "project", folders: [...(hosts ?? []), ...commonFolders(top)], code, isInDoubt };
}

/**
 * The layout for a running server. What shows a project or a plugin may be deleted, or be absent from another branch,
 * and the rest of the folder has not become prompts for that. Nor does a library stop being one if a host saves a
 * command in it.
 */
export function keptLayout(now: Layout, before: Layout | undefined): Layout {
  if (!before) return now;
  if (before.kind === "whole") return now.kind === "project" && !now.code ? before : now;
  if (before.kind === "plugin" && now.kind !== "plugin") return before;
  return now.kind === "whole" ? { ...before, isInDoubt: false } : now;
}
