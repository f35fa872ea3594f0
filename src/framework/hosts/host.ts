import type { Typing } from "./typing/typing.js";

/** All that Cuecard knows of one host. A new host is a file in `records/`, and a line in `hosts.ts`. */
export interface Host {
  /** What `--for` takes, and what usage figures call it. */
  readonly id: string;
  readonly title: string;
  /** What it sends as `clientInfo.name`. */
  readonly clientNames: readonly string[];
  readonly quirks: Quirks;
  /** The folders that people keep its files in. A library may be one of them, or have them. */
  readonly layouts?: readonly HostLayout[];
  /** Where a library's items are written for it. Absent if it reads none from the disk. */
  readonly folders?: HostFiles;
  /** How to make it connect to a server, and know it as `name`. */
  setting(name: string, server: ServerAddress): Setting;
}

/** Where a host falls short of the protocol, or adds to it. */
export interface Quirks {
  /** It shows no prompts, so the model gets them as tools. */
  readonly lacksPrompts?: true;
  /**
   * How it sends a line typed after a command. `placeholders` is for a host that sends none, and fills in the text by
   * itself. Absent if it asks for each argument.
   */
  readonly typing?: Typing | "placeholders";
  /** It can show a form for a missing argument, and refuses the command by itself if that is listed as required. */
  readonly asksInForms?: true;
  /** What it keeps of a prompt's messages: one text, or all content but not who said it. Absent if it keeps all. */
  readonly keeps?: "one text" | "content";
  /** Its own tool, with which the model reads any resource. Without one, the server offers a tool for prompts' files. */
  readonly resourceTool?: string;
  /** That tool reads only what `resources/list` has, so every file of a prompt is listed. */
  readonly readsOnlyListed?: true;
  /** It cuts a tool's result that has more bytes, or sets it aside. */
  readonly longestToolResult?: number;
  /** Its own commands, which hide a prompt of the same name. */
  readonly reservedNames?: readonly string[];
  /** What a prompt's name must match, or it cannot be called, or told from others. */
  readonly callableName?: RegExp;
}

/** A host's own folder, and the folders in it that hold each kind of item. */
export interface HostLayout {
  /** In a project. */
  readonly project: string;
  /** Under the home folder. */
  readonly homes: readonly string[];
  readonly prompts: readonly string[];
  readonly skills: readonly string[];
  readonly subagents: readonly string[];
  readonly instructions: readonly string[];
  /** Set if the folder alone shows a project. `.claude` does not: it appears wherever the host is started. */
  readonly isProof?: boolean;
}

/** Where and how a host takes items as files. Paths have forward slashes. */
export interface HostFiles {
  /** Under the home folder. */
  readonly user: HostFolders;
  /** Under the project's folder. */
  readonly project: HostFolders;
  /** Inside a plugin or an extension. Absent if it subscribes to none. */
  readonly plugin?: PluginFolders;
  /** The host in whose formats it takes subagents, instructions and hooks. */
  readonly format: "claude" | "codex" | "copilot" | "cursor" | "gemini" | "opencode";
  /** It is on a machine whose PATH has `program`, or whose home folder has one of `paths`. */
  readonly signs: { readonly program: string; readonly paths: readonly string[] };
  /** If `variable` is set, its value stands for `replaces` at the start of a path under the home folder. */
  readonly movedBy?: { readonly variable: string; readonly replaces: string };
  /** What a skill's name may have besides a-z, digits and hyphens: nothing, `_`, or any script's letters too. */
  readonly skillNames: "strict" | "ascii" | "any";
  /** It shows a skill once, though it finds it in several folders. */
  readonly mergesSkills?: boolean;
  /** It finds skills at any depth, and so those of another host's plugin in a folder of skills. */
  readonly findsNestedSkills?: boolean;
  /** It takes a SKILL.md that breaks the Agent Skills rules, and fills in `${CLAUDE_SKILL_DIR}`. */
  readonly takesLooseSkills?: boolean;
  /** What keeps its model from starting a skill: the header's switch, or `agents/openai.yaml`. Absent if nothing does. */
  readonly hidesSkillsBy?: "header" | "policy file";
  /** Its own subagents, which one of the same name would replace or lose to. */
  readonly ownSubagents?: readonly string[];
  /** About how many characters it gives to the list of skills' names and descriptions. */
  readonly skillListBudget?: number;
}

export interface HostFolders {
  /** A file here is a slash command. */
  readonly commands?: {
    readonly path: string;
    readonly extension: string;
    readonly dialect: "command" | "cursor" | "gemini" | "opencode";
    /** A subfolder is part of a command's name. */
    readonly nests?: boolean;
  };
  /** A folder here with a SKILL.md is a skill. */
  readonly skills: string;
  /** It finds skills in these too, so one that is written for another host may appear in this one. */
  readonly otherSkills: readonly string[];
  readonly subagents?: string;
  /** A folder with a file for each instruction, which may name the paths that it is for. */
  readonly instructions?: string;
  /** For a host with no such folder: the one file whose text always applies. */
  readonly instructionFile?: string;
  /** The file of settings that has MCP servers, and their key in it. */
  readonly mcp?: { readonly file: string; readonly key: string };
  /** A JSON file with hooks under `hooks`, or a folder of such files. */
  readonly hooks?: string;
  /** A plugin here is loaded whole, with no setting. */
  readonly plugins?: string;
  /** The file of settings in which `permission.skill` keeps a skill from the model. */
  readonly permissions?: string;
  /** Other hosts' places for commands, instructions and MCP servers, which it reads too. */
  readonly alsoReads?: readonly string[];
  /** Folders that earlier versions wrote to. */
  readonly former?: readonly string[];
}

export interface PluginFolders extends HostFolders {
  readonly manifest: string;
  /** The file that lists a repository's plugins. Absent if a repository is one extension. */
  readonly marketplace?: string;
  /** It stops running a plugin's hooks whenever any file of that plugin changes, until the person trusts them again. */
  readonly distrustsChanges?: true;
  /** How the plugin's own folder is spelt in each kind of file. `{marketplace}` and `{plugin}` stand for their names. */
  readonly root: { readonly skill: string; readonly text: string; readonly settings: string };
}

/** How a host reaches a server: by starting it, or at its URL. */
export type ServerAddress = { command: string; args: string[] } | { url: string; headers?: Record<string, string> };

/** A command to run, or what to paste and where. */
export type Setting =
  | { run: string[] }
  | { where: string; json: object }
  | { where: string; toml: object }
  | { where: string; text: string };

/** How `mcp add` ends for a URL, in the hosts that have that command. A key must not go into a project's file. */
export function urlArguments({ url, headers = {} }: Extract<ServerAddress, { url: string }>): string[] {
  const flags = Object.entries(headers).flatMap(([name, value]) => ["--header", `${name}: ${value}`]);
  return [url, "--scope", "user", ...flags];
}

/** The address with its `type`, as most hosts' settings have it. */
export function withTransport(server: ServerAddress): ServerAddress & { type: "http" | "stdio" } {
  return { type: "url" in server ? "http" : "stdio", ...server };
}
