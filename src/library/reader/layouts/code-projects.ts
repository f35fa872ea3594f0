// Tells a project of code from a folder of prompts, so that its documents are not served.

import { isPassedOver } from "../../trees/paths.js";
import type { Folder, FolderEntries, FolderEntry } from "../folder/folder.js";

/** What a package manager or a build tool leaves at the top of a project. */
const BUILD_FILE =
  /^(?:package\.json|deno\.jsonc?|tsconfig\.json|pyproject\.toml|setup\.(?:py|cfg)|requirements\.txt|Pipfile|Cargo\.toml|go\.mod|pom\.xml|(?:build|settings)\.gradle(?:\.kts)?|build\.(?:sbt|zig)|Gemfile|composer\.json|mix\.exs|Package\.swift|pubspec\.yaml|CMakeLists\.txt|meson\.build|configure\.ac|MODULE\.bazel|stack\.yaml|dune-project|deps\.edn|project\.clj|.+\.(?:sln|[cf]sproj|cabal|gemspec|xcodeproj))$/;
const CODE_FOLDER = /^(?:app|backend|client|cmd|frontend|internal|lib|pkg|server)$/;
const WORKSPACE = /^(?:apps|crates|libs|packages|services)$/;
const PROJECT_FOLDERS = [".claude", "doc", "docs"];
const PROMPT_PACKAGES = [
  "SKILL.md",
  ".claude-plugin",
  ".cursor-plugin",
  ".codex-plugin",
  "plugin.json",
  "gemini-extension.json",
];
const DEEPEST_SOURCE_FILE = 3;
const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|scala|swift|php|cs|c|cc|cpp|ex|hs|lua|zig)$/;

/** The file that shows a folder to be a code project, if it is one. */
export function signOfCode(folder: Folder, top: FolderEntry): string | undefined {
  const items = folder.list(top);
  const src = items.get("src");
  const proof = buildFileIn(items)?.name ?? (src && sourceFileIn(folder, src, DEEPEST_SOURCE_FILE));
  if (proof) return proof;

  // A library of prompts may have one script or tool. With a second, or with what projects have, it is code.
  const signs: string[] = [];
  let script: string | undefined;
  for (const item of items.values()) {
    if (item.kind === "folder") signs.push(...codeIn(folder, item));
    else if (!item.name.endsWith(".md") && !isPassedOver(item.name)) script ??= sourceFileIn(folder, item, 0);
  }
  if (script) signs.push(script);
  return signs.length > 1 || PROJECT_FOLDERS.some((name) => items.has(name)) ? signs[0] : undefined;
}

function buildFileIn(items: FolderEntries): FolderEntry | undefined {
  for (const item of items.values()) if (!item.name.endsWith(".md") && BUILD_FILE.test(item.name)) return item;
  return undefined;
}

/** A file for each package in a folder. Skills and plugins may have code, and say nothing of the folder around them. */
function codeIn(folder: Folder, item: FolderEntry, isMember = false): string[] {
  if (item.kind !== "folder" || isPassedOver(item.name)) return [];
  try {
    const items = folder.list(item);
    if (PROMPT_PACKAGES.some((name) => items.has(name))) return [];
    const isForCode = CODE_FOLDER.test(item.name);
    const own = buildFileIn(items)?.path ?? (isForCode ? sourceFileIn(folder, item, DEEPEST_SOURCE_FILE) : undefined);
    if (own) return [own];
    const members = !isMember && WORKSPACE.test(item.name) ? [...items.values()] : [];
    return members.flatMap((member) => codeIn(folder, member, true));
  } catch {
    return [];
  }
}

function sourceFileIn(folder: Folder, item: FolderEntry, depth: number): string | undefined {
  if (item.kind === "file") return SOURCE_FILE.test(item.name) ? item.path : undefined;
  if (item.kind !== "folder" || depth === 0 || folder.list(item).has("SKILL.md")) return undefined;
  for (const child of folder.list(item).values()) {
    const found = sourceFileIn(folder, child, depth - 1);
    if (found) return found;
  }
  return undefined;
}
