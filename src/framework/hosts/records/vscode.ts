import { type Host, withTransport } from "../host.js";

const otherSkills = [".agents/skills", ".claude/skills"];

export const vscode: Host = {
  id: "vscode",
  title: "VS Code",
  clientNames: ["Visual Studio Code", "Visual Studio Code - Insiders", "Visual-Studio-Code"],
  quirks: {},
  folders: {
    // A user's prompt files belong to one profile of the editor. Skills are slash commands in all of them.
    user: { skills: ".copilot/skills", otherSkills },
    project: {
      commands: { path: ".github/prompts", extension: ".prompt.md", dialect: "vscode" },
      skills: ".github/skills",
      otherSkills,
    },
    signs: { program: "code", paths: [".vscode", ".vscode-insiders", ".vscode-server"] },
  },
  setting: (name, server) => ({
    where: "url" in server ? "The file that the command MCP: Open User Configuration opens" : ".vscode/mcp.json",
    json: { servers: { [name]: withTransport(server) } },
  }),
};
