import type { Host, HostFolders } from "../host.js";

const folders: HostFolders = {
  skills: ".agents/skills",
  otherSkills: [".codex/skills"],
  subagents: ".codex/agents",
  mcp: { file: ".codex/config.toml", key: "mcp_servers" },
  hooks: ".codex/hooks.json",
};

export const codex: Host = {
  id: "codex",
  title: "Codex",
  clientNames: ["codex-mcp-client"],
  quirks: { lacksPrompts: true, longestToolResult: 11_000 },
  layouts: [
    { project: ".agents", homes: [".agents"], prompts: [], skills: ["skills"], subagents: [], instructions: [] },
    // Its `rules` are about which commands may run, and are no instructions.
    {
      project: ".codex",
      homes: [".codex"],
      prompts: ["prompts"],
      skills: ["skills"],
      subagents: ["agents"],
      instructions: [],
      isProof: true,
    },
  ],
  folders: {
    user: { ...folders, instructionFile: ".codex/AGENTS.md" },
    project: { ...folders, instructionFile: "AGENTS.md" },
    plugin: {
      skills: "skills",
      otherSkills: [],
      mcp: { file: ".mcp.json", key: "mcpServers" },
      hooks: "hooks/hooks.json",
      manifest: ".codex-plugin/plugin.json",
      marketplace: ".claude-plugin/marketplace.json",
      distrustsChanges: true,
      root: { skill: "../..", text: "../..", settings: "${PLUGIN_ROOT}" },
    },
    format: "codex",
    signs: { program: "codex", paths: [".codex"] },
    movedBy: { variable: "CODEX_HOME", replaces: ".codex" },
    skillNames: "any",
    hidesSkillsBy: "policy file",
    ownSubagents: ["default", "explorer", "worker"],
    skillListBudget: 16_000,
  },
  setting: (name, server) => {
    const entry = "url" in server ? { url: server.url, http_headers: server.headers } : server;
    return { where: "~/.codex/config.toml", toml: { mcp_servers: { [name]: entry } } };
  },
};
