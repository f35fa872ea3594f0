import { type Host, withTransport } from "../host.js";
import { foldersIn } from "./copilot.js";

const otherSkills = [".agents/skills", ".claude/skills"];

export const vscode: Host = {
  id: "vscode",
  title: "VS Code",
  clientNames: ["Visual Studio Code", "Visual Studio Code - Insiders", "Visual-Studio-Code"],
  quirks: {},
  folders: {
    // Its default agent no longer reads prompt files. Skills are slash commands too.
    user: { ...foldersIn(".copilot"), otherSkills },
    project: {
      ...foldersIn(".github"),
      otherSkills,
      mcp: { file: ".vscode/mcp.json", key: "servers" },
      alsoReads: [".claude/rules", "AGENTS.md"],
      former: [".github/prompts"],
    },
    format: "copilot",
    skillNames: "strict",
    hidesSkillsBy: "header",
    signs: { program: "code", paths: [".vscode", ".vscode-insiders", ".vscode-server"] },
  },
  setting: (name, server) => ({
    where: "url" in server ? "The file that the command MCP: Open User Configuration opens" : ".vscode/mcp.json",
    json: { servers: { [name]: withTransport(server) } },
  }),
};
