// Where each host keeps commands and skills, in a project and in the user's home.

import { isPassedOver, joinPath } from "../../trees/paths.js";
import type { Folder, FolderEntries, FolderEntry } from "../folder/folder.js";
import type { PromptFolder } from "./prompt-folder.js";

interface HostLayout {
  /** In a project. */
  folder: string;
  /** Under the user's home. */
  homes: string[];
  commands: string[];
  skills: string[];
  /** Set if the folder alone shows a project. `.claude` does not: it appears wherever the host is started. */
  isProof?: boolean;
}

const HOST_LAYOUTS: HostLayout[] = [
  { folder: ".agents", homes: [".agents"], commands: [], skills: ["skills"] },
  { folder: ".claude", homes: [".claude"], commands: ["commands"], skills: ["skills"] },
  { folder: ".codex", homes: [".codex"], commands: ["prompts"], skills: ["skills"], isProof: true },
  { folder: ".cursor", homes: [".cursor"], commands: ["commands"], skills: ["skills"] },
  { folder: ".gemini", homes: [".gemini"], commands: ["commands"], skills: ["skills"] },
  { folder: ".github", homes: [".copilot"], commands: ["prompts"], skills: ["skills"] },
  {
    folder: ".opencode",
    homes: [".config/opencode", ".opencode"],
    commands: ["command", "commands"],
    skills: ["skill", "skills"],
    isProof: true,
  },
  {
    folder: ".windsurf",
    homes: [".codeium/windsurf"],
    commands: ["workflows", "global_workflows"],
    skills: ["skills"],
    isProof: true,
  },
];

export const HOME_FOLDERS: string[] = HOST_LAYOUTS.flatMap(({ homes }) => homes);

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

export function isUnderHostFolder(path: string): boolean {
  return HOME_FOLDERS.some((name) => `${path}/`.includes(`/${name}/`));
}

/** The prompt folders of a host's own folder, such as `~/.claude`, if one of `paths` is that. */
export function hostFolders(paths: string[]): PromptFolder[] | undefined {
  const host = HOST_LAYOUTS.find(({ folder, homes }) =>
    [folder, ...homes].some((name) => paths.some((path) => path.endsWith(`/${name}`))),
  );
  return host && foldersOf({ ...host, commands: [...new Set([...host.commands, "commands", "prompts"])] }, "");
}

/** The hosts' prompt folders that a project has. Nothing, if no host has left its mark. */
export function projectFolders(folder: Folder): PromptFolder[] | undefined {
  // A refused link counts as what it stands for: to read the rest whole would serve the project's private notes.
  const present = HOST_LAYOUTS.flatMap((host) => foldersOf(host, host.folder)).filter(({ path }) => folder.reach(path));
  const isProven = HOST_LAYOUTS.some((host) => host.isProof && folder.find(host.folder));
  return present.length > 0 || isProven ? present : undefined;
}

/** What any project may keep its prompts in. */
export function commonFolders(top: FolderEntry): PromptFolder[] {
  return ["prompts", "skills"].map((name) => ({ path: joinPath(top.path, name), holds: "anything" }));
}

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

function foldersOf({ commands, skills }: HostLayout, folder: string): PromptFolder[] {
  return [
    ...commands.map((name): PromptFolder => ({ path: joinPath(folder, name), holds: "commands" })),
    ...skills.map((name): PromptFolder => ({ path: joinPath(folder, name), holds: "skills" })),
  ];
}
