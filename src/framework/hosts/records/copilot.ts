import { type Host, withTransport } from "../host.js";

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
    user: { skills: ".copilot/skills", otherSkills: [".agents/skills"] },
    project: {
      otherCommands: ".claude/commands",
      skills: ".github/skills",
      otherSkills: [".agents/skills", ".claude/skills"],
    },
    signs: { program: "copilot", paths: [".copilot"] },
    movedBy: { variable: "COPILOT_HOME", replaces: ".copilot" },
    mergesSkills: true,
  },
  setting: (name, server) => ({
    where: "~/.copilot/mcp-config.json",
    json: { mcpServers: { [name]: { ...withTransport(server), tools: ["*"] } } },
  }),
};
