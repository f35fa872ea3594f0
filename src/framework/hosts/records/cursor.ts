import { type Host, type HostFolders, withTransport } from "../host.js";

const folders: HostFolders = {
  commands: { path: ".cursor/commands", extension: ".md", dialect: "cursor" },
  skills: ".cursor/skills",
  otherSkills: [".agents/skills", ".claude/skills", ".codex/skills"],
  subagents: ".cursor/agents",
  mcp: { file: ".cursor/mcp.json", key: "mcpServers" },
};

export const cursor: Host = {
  id: "cursor",
  title: "Cursor",
  clientNames: ["cursor-vscode"],
  quirks: {},
  layouts: [
    {
      project: ".cursor",
      homes: [".cursor"],
      prompts: ["commands"],
      skills: ["skills"],
      subagents: ["agents"],
      instructions: ["rules"],
    },
  ],
  folders: {
    user: folders,
    project: { ...folders, instructions: ".cursor/rules", alsoReads: ["AGENTS.md"] },
    format: "cursor",
    skillNames: "strict",
    hidesSkillsBy: "header",
    signs: { program: "cursor", paths: [".cursor"] },
  },
  setting: (name, server) => ({
    where: "url" in server ? "~/.cursor/mcp.json" : ".cursor/mcp.json",
    json: { mcpServers: { [name]: "url" in server ? server : withTransport(server) } },
  }),
};
