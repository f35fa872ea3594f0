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
  readonly folders?: {
    /** Under the home folder. */
    readonly user: HostFolders;
    /** Under the project's folder. */
    readonly project: HostFolders;
    /** It is on a machine whose PATH has `program`, or whose home folder has one of `paths`. */
    readonly signs: { readonly program: string; readonly paths: readonly string[] };
    /** If `variable` is set, its value stands for `replaces` at the start of a path under the home folder. */
    readonly movedBy?: { readonly variable: string; readonly replaces: string };
    /** It shows a skill once, though it finds it in several folders. */
    readonly mergesSkills?: boolean;
    /** It takes a SKILL.md that breaks the Agent Skills rules, such as one with no `name`. */
    readonly takesLooseSkills?: boolean;
  };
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

/** Paths have forward slashes. */
export interface HostFolders {
  /** A file here is a slash command. */
  readonly commands?: {
    readonly path: string;
    /** Such as `.md`, or `.prompt.md`. */
    readonly extension: string;
    readonly dialect: "command" | "cursor" | "gemini" | "opencode" | "vscode";
  };
  /** It has no commands of its own, and takes those in this folder of another host's as skills. */
  readonly otherCommands?: string;
  /** A folder here with a SKILL.md is a skill. */
  readonly skills: string;
  /** It finds skills in these too, so one that is written for another host may appear in this one. */
  readonly otherSkills: readonly string[];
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
