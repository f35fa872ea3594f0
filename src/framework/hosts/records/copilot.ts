import { type Host, type HostFolders, withTransport } from "../host.js";

/** VS Code reads the same. */
export const foldersIn = (top: string): Omit<HostFolders, "otherSkills"> => ({
  skills: `${top}/skills`,
  subagents: `${top}/agents`,
  instructions: `${top}/instructions`,
  hooks: `${top}/hooks`,
});

export const copilot: Host = {
  id: "copilot",
  title: "Copilot CLI",
  clientNames: ["copilot-cli", "github-copilot-developer"],
  quirks: { lacksPrompts: true, longestToolResult: 18_000 },
  layouts: [
    {
      project: ".github",
      homes: [".copilot"],
      prompts: ["prompts"],
      skills: ["skills"],
      subagents: ["agents"],
      instructions: ["instructions"],
    },
  ],
  folders: {
    user: {
      ...foldersIn(".copilot"),
      otherSkills: [".agents/skills"],
      mcp: { file: ".copilot/mcp-config.json", key: "mcpServers" },
    },
    project: {
      ...foldersIn(".github"),
      otherSkills: [".agents/skills", ".claude/skills"],
      mcp: { file: ".github/mcp.json", key: "mcpServers" },
      alsoReads: [".claude/commands", ".claude/rules", "AGENTS.md", "GEMINI.md", ".mcp.json"],
    },
    plugin: {
      skills: "skills",
      otherSkills: [],
      subagents: "agents",
      mcp: { file: ".mcp.json", key: "mcpServers" },
      hooks: "hooks/hooks.json",
      manifest: "plugin.json",
      marketplace: ".claude-plugin/marketplace.json",
      root: {
        skill: "../..",
        text: "$HOME/.copilot/installed-plugins/{marketplace}/{plugin}",
        settings: "${PLUGIN_ROOT}",
      },
    },
    format: "copilot",
    signs: { program: "copilot", paths: [".copilot"] },
    movedBy: { variable: "COPILOT_HOME", replaces: ".copilot" },
    skillNames: "ascii",
    mergesSkills: true,
    findsNestedSkills: true,
    hidesSkillsBy: "header",
    ownSubagents: ["code-review", "explore", "general-purpose", "research", "security-review", "task"],
  },
  setting: (name, server) => ({
    where: "~/.copilot/mcp-config.json",
    json: { mcpServers: { [name]: { ...withTransport(server), tools: ["*"] } } },
  }),
};
