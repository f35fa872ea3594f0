import { type Host, type HostFolders, urlArguments, withTransport } from "../host.js";
import { wordEach } from "../typing/word-each.js";

const foldersIn = (top: string): HostFolders => ({
  commands: { path: `${top}commands`, extension: ".md", dialect: "command", nests: true },
  skills: `${top}skills`,
  otherSkills: [],
  subagents: `${top}agents`,
});

const user: HostFolders = { ...foldersIn(".claude/"), instructions: ".claude/rules", plugins: ".claude/skills" };
const mcp = { file: ".mcp.json", key: "mcpServers" };
const ROOT = "${CLAUDE_PLUGIN_ROOT}";

export const claude: Host = {
  id: "claude",
  title: "Claude Code",
  clientNames: ["claude-code"],
  quirks: {
    typing: wordEach,
    asksInForms: true,
    keeps: "content",
    resourceTool: "ReadMcpResourceTool",
    callableName: /^\S+$/,
  },
  layouts: [
    {
      project: ".claude",
      homes: [".claude"],
      prompts: ["commands"],
      skills: ["skills"],
      subagents: ["agents"],
      instructions: ["rules"],
    },
  ],
  folders: {
    user,
    project: { ...user, mcp },
    plugin: {
      ...foldersIn(""),
      mcp,
      hooks: "hooks/hooks.json",
      manifest: ".claude-plugin/plugin.json",
      marketplace: ".claude-plugin/marketplace.json",
      root: { skill: ROOT, text: ROOT, settings: ROOT },
    },
    format: "claude",
    signs: { program: "claude", paths: [".claude", ".claude.json"] },
    movedBy: { variable: "CLAUDE_CONFIG_DIR", replaces: ".claude" },
    skillNames: "any",
    takesLooseSkills: true,
    hidesSkillsBy: "header",
    skillListBudget: 8000,
  },
  setting: (name, server) => {
    const address = "url" in server ? urlArguments(server) : ["--", server.command, ...server.args];
    return { run: ["claude", "mcp", "add", "--transport", withTransport(server).type, name, ...address] };
  },
};
