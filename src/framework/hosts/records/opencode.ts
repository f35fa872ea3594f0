import type { Host, HostFolders } from "../host.js";

const foldersIn = (top: string): HostFolders => ({
  commands: { path: `${top}commands`, extension: ".md", dialect: "opencode", nests: true },
  skills: `${top}skills`,
  otherSkills: top ? [".agents/skills", ".claude/skills"] : [],
  subagents: `${top}agents`,
  instructionFile: `${top}AGENTS.md`,
  mcp: { file: `${top}opencode.json`, key: "mcp" },
  permissions: `${top}opencode.json`,
});

export const opencode: Host = {
  id: "opencode",
  title: "opencode",
  clientNames: ["opencode"],
  quirks: { typing: "placeholders", keeps: "one text", resourceTool: "read_mcp_resource", callableName: /^[ -~]+$/ },
  layouts: [
    {
      project: ".opencode",
      homes: [".config/opencode", ".opencode"],
      prompts: ["command", "commands"],
      skills: ["skill", "skills"],
      subagents: ["agent", "agents"],
      instructions: [],
      isProof: true,
    },
  ],
  folders: {
    user: foldersIn(".config/opencode/"),
    project: { ...foldersIn(".opencode/"), instructionFile: "AGENTS.md" },
    // It subscribes to nothing, but reads one more such folder, which OPENCODE_CONFIG_DIR names.
    plugin: {
      ...foldersIn(""),
      manifest: "opencode.json",
      root: { skill: "../..", text: "$OPENCODE_CONFIG_DIR", settings: "{env:OPENCODE_CONFIG_DIR}" },
    },
    format: "opencode",
    signs: { program: "opencode", paths: [".config/opencode", ".opencode"] },
    movedBy: { variable: "XDG_CONFIG_HOME", replaces: ".config" },
    skillNames: "any",
    mergesSkills: true,
    findsNestedSkills: true,
    ownSubagents: ["build", "compaction", "explore", "general", "plan", "summary", "title"],
  },
  setting: (name, server) => {
    const entry =
      "url" in server ? { type: "remote", ...server } : { type: "local", command: [server.command, ...server.args] };
    const where = "url" in server ? "~/.config/opencode/opencode.json" : "opencode.json";
    return { where, json: { mcp: { [name]: entry } } };
  },
};
