import type { Host, HostFolders } from "../host.js";

const foldersIn = (top: string): HostFolders => ({
  commands: { path: `${top}/commands`, extension: ".md", dialect: "opencode" },
  skills: `${top}/skills`,
  otherSkills: [".agents/skills", ".claude/skills"],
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
    user: foldersIn(".config/opencode"),
    project: foldersIn(".opencode"),
    signs: { program: "opencode", paths: [".config/opencode", ".opencode"] },
    movedBy: { variable: "XDG_CONFIG_HOME", replaces: ".config" },
    mergesSkills: true,
  },
  setting: (name, server) => {
    const entry =
      "url" in server ? { type: "remote", ...server } : { type: "local", command: [server.command, ...server.args] };
    const where = "url" in server ? "~/.config/opencode/opencode.json" : "opencode.json";
    return { where, json: { mcp: { [name]: entry } } };
  },
};
