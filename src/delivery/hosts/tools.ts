// What a subagent may do, from one host's words for it to another's. What has no match is dropped, never replaced by more.

import type { HostFiles } from "../../framework/hosts/host.js";
import { isObject } from "../../framework/protocol/guards.js";
import type { JsonObject } from "../../framework/protocol/types.js";
import { toolList } from "../../library/formats/runnable.js";

const ABILITIES = [
  "read",
  "glob",
  "grep",
  "edit",
  "write",
  "shell",
  "fetch",
  "search",
  "todo",
  "skill",
  "delegate",
] as const;
type Ability = (typeof ABILITIES)[number];

export interface ToolGrant {
  abilities: Ability[];
  /** The tools that it names and that have no match: an MCP server's, or a shell that may run only some commands. */
  dropped: string[];
}

const CHANGING: Ability[] = ["edit", "write", "shell"];

/** What each tool can do. No two hosts give one name different meanings, apart from Copilot's groups below. */
const MEANINGS: Record<Ability, string> = {
  read: "read view read_file read_many_files readfile codebase",
  glob: "glob ls list list_directory filesearch listdirectory search codebase",
  grep: "grep rg grep_search search_file_content textsearch search codebase",
  edit: "edit multiedit replace editfiles",
  write: "write create write_file createfile editfiles",
  shell: "bash shell powershell execute run_shell_command runcommands runinterminal terminalcommand",
  fetch: "webfetch web_fetch fetch web",
  search: "websearch web_search google_web_search web",
  todo: "todowrite write_todos todo todos",
  skill: "skill activate_skill",
  delegate: "task agent custom-agent runsubagent",
};
/** As in `search/codebase`. Any other first part is an MCP server. */
const COPILOT_GROUP = /^(?:read|search|edit|execute|web|agent|runcommands)\//;

const NAMES = {
  claude: {
    read: "Read",
    glob: "Glob",
    grep: "Grep",
    edit: "Edit",
    write: "Write",
    shell: "Bash",
    fetch: "WebFetch",
    search: "WebSearch",
    todo: "TodoWrite",
    skill: "Skill",
    delegate: "Agent",
  },
  copilot: {
    read: "read",
    glob: "glob",
    grep: "grep",
    edit: "edit",
    write: "create",
    shell: "execute",
    fetch: "web_fetch",
    search: "web_search",
    todo: "todo",
    skill: "skill",
    delegate: "agent",
  },
  gemini: {
    read: "read_file",
    glob: "glob list_directory",
    grep: "grep_search",
    edit: "replace",
    write: "write_file",
    shell: "run_shell_command",
    fetch: "web_fetch",
    search: "google_web_search",
    todo: "write_todos",
    skill: "activate_skill",
    delegate: "",
  },
  opencode: {
    read: "read",
    glob: "glob list",
    grep: "grep",
    edit: "edit",
    write: "edit",
    shell: "bash",
    fetch: "webfetch",
    search: "websearch codesearch",
    todo: "todowrite",
    skill: "skill",
    delegate: "task",
  },
} satisfies Partial<Record<HostFiles["format"], Record<Ability, string>>>;

/** Nothing, if the subagent may use all that its host has. `format` is that of the host it was written for. */
export function readGrant(settings: JsonObject, format: string): ToolGrant | undefined {
  const meaning = (tool: string): Ability[] => findAbilities(tool, format);
  const switches = [settings.tools, settings.permission].filter(isObject).flatMap(Object.entries);
  const isOn = ([, value]: [string, unknown]): boolean => value === true || value === "allow" || value === "ask";
  const switchedOff = switches.filter((each) => !isOn(each)).map(([tool]) => tool);
  const listed = switchedOff.includes("*") ? switches.filter(isOn).map(([tool]) => tool) : toolList(settings.tools);
  // `Bash(rm:*)` forbids a part of a tool, which only forbidding all of it can keep up.
  const forbidden = [...(toolList(settings.disallowedTools) ?? []), ...switchedOff];
  const denied = forbidden.flatMap((tool) => meaning(tool.replace(/\(.*/s, "")));
  const isReadOnly =
    settings.readonly === true || settings.permissionMode === "plan" || settings.sandbox_mode === "read-only";
  if (isReadOnly) denied.push(...CHANGING);

  const hasAll = !listed || listed.includes("*");
  if (hasAll && forbidden.length + denied.length === 0) return undefined;
  const granted = hasAll ? ABILITIES : listed.flatMap(meaning);
  return {
    abilities: ABILITIES.filter((ability) => granted.includes(ability) && !denied.includes(ability)),
    dropped: hasAll ? [] : listed.filter((tool) => meaning(tool).length === 0),
  };
}

export function toolNames({ abilities }: ToolGrant, format: "claude" | "copilot" | "gemini"): string[] {
  const names = abilities.flatMap((ability) => NAMES[format][ability].split(" ")).filter(Boolean);
  // VS Code knows these two only as a group.
  const searches = format === "copilot" && abilities.includes("glob") && abilities.includes("grep");
  return searches ? [...names.filter((name) => name !== "glob" && name !== "grep"), "search"] : names;
}

/** Only denials, since an `allow` here would overrule a person who wants to be asked. */
export function opencodePermissions({ abilities }: ToolGrant): JsonObject {
  const kept = abilities.flatMap((ability) => NAMES.opencode[ability].split(" "));
  const denied = Object.values(NAMES.opencode)
    .flatMap((names) => names.split(" "))
    .filter((name) => !kept.includes(name));
  // MCP servers' tools are SERVER_TOOL. The pattern also catches the question about files outside the project.
  return { ...Object.fromEntries(denied.map((name) => [name, "deny"])), "*_*": "deny", external_directory: "ask" };
}

function findAbilities(tool: string, format: string): Ability[] {
  const lower = tool.toLowerCase();
  const name = format === "copilot" ? lower.replace(COPILOT_GROUP, "") : lower;
  if (name === "edit" && (format === "copilot" || format === "opencode")) return ["edit", "write"];
  return ABILITIES.filter((ability) => MEANINGS[ability].split(" ").includes(name));
}
