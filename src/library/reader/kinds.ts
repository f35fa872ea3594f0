// The kinds of item. A file's path says which it is.

import type { Component } from "../../framework/sources/library.js";
import { type Compiler, compilePrompt } from "../formats/compile.js";
import { compileHooks, compileServers, compileText } from "../formats/components.js";

export type ItemKind = "prompt" | "skill" | Component["kind"];

interface KindRow {
  /** Its folders or files, at the top of a source or a plugin. */
  paths: readonly string[];
  /** Where only some hosts' plugins keep it. */
  pluginPaths?: readonly string[];
  /** The key under which a host's record has its folders. */
  hostKey?: "prompts" | "skills" | "subagents" | "instructions";
  /** The key under which a plugin's manifest names more of them. */
  manifestKey: string;
  /** Set if what that key names takes the place of `paths`. */
  isReplaceable?: boolean;
  /** The endings that make a file one of these wherever it lies, each with the host that it is written for. */
  endings?: Readonly<Record<string, string>>;
  /** The files in its folders that are of this kind. The group is the item's name. */
  files?: RegExp;
  compile: Compiler;
}

export const FILE_KINDS: Readonly<Record<ItemKind, KindRow>> = {
  prompt: {
    paths: ["commands"],
    hostKey: "prompts",
    manifestKey: "commands",
    isReplaceable: true,
    compile: compilePrompt,
  },
  skill: { paths: ["skills"], hostKey: "skills", manifestKey: "skills", compile: compilePrompt },
  subagent: {
    paths: ["agents"],
    hostKey: "subagents",
    manifestKey: "agents",
    isReplaceable: true,
    endings: { ".agent.md": "copilot" },
    files: /^(.+?)\.(?:md|markdown|toml)$/i,
    compile: compileText,
  },
  instruction: {
    paths: ["rules", "instructions"],
    hostKey: "instructions",
    manifestKey: "rules",
    isReplaceable: true,
    endings: { ".instructions.md": "copilot", ".mdc": "cursor" },
    files: /^(.+?)\.(?:md|markdown)$/i,
    compile: compileText,
  },
  hooks: {
    paths: ["hooks/hooks.json"],
    pluginPaths: ["hooks.json"],
    manifestKey: "hooks",
    files: /^(.+)\.json$/,
    compile: compileHooks,
  },
  mcp: {
    paths: [".mcp.json"],
    pluginPaths: ["mcp.json"],
    manifestKey: "mcpServers",
    files: /^\.?(.+)\.json$/,
    compile: compileServers,
  },
};

export const ITEM_KINDS = Object.keys(FILE_KINDS) as ItemKind[];

export function isComponentKind(kind: string): kind is Component["kind"] {
  return FILE_KINDS[kind as ItemKind]?.files !== undefined;
}

/** Hooks and MCP settings are JSON, and may stand in a plugin's manifest. */
export function isSettingsKind(kind: string): boolean {
  return kind === "hooks" || kind === "mcp";
}

const ENDINGS = ITEM_KINDS.flatMap((kind) =>
  Object.entries(FILE_KINDS[kind].endings ?? {}).map(([ending, host]) => ({ kind, ending, host })),
);

/** `go.instructions.md` is the instruction `go`, for Copilot. */
export function kindByEnding(fileName: string): { kind: ItemKind; name: string; host: string } | undefined {
  const lowerCase = fileName.toLowerCase();
  const found = ENDINGS.find(({ ending }) => lowerCase.endsWith(ending));
  return found && { kind: found.kind, name: fileName.slice(0, -found.ending.length), host: found.host };
}
