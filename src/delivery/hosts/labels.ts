import type { Label } from "./delivery.js";

/** What a message calls each kind. */
export const NOUNS: Record<Label["kind"], string> = {
  prompt: "prompt",
  skill: "skill",
  subagent: "subagent",
  instruction: "instruction",
  hooks: "hook file",
  mcp: "MCP setting",
  plugin: "plugin",
};

/** A host runs hooks and MCP servers without being asked, so their source must allow them. */
export function runsByItself(kind: string): kind is "hooks" | "mcp" {
  return kind === "hooks" || kind === "mcp";
}

/** The label of a plugin that Cuecard makes. */
export function pluginLabel(name: string, source: string): Label {
  return { id: name, kind: "plugin", name, source };
}
