import { type Host, type HostFolders, urlArguments, withTransport } from "../host.js";
import { wordEach } from "../typing/word-each.js";

const folders: HostFolders = {
  commands: { path: ".claude/commands", extension: ".md", dialect: "command" },
  skills: ".claude/skills",
  otherSkills: [],
};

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
    user: folders,
    project: folders,
    signs: { program: "claude", paths: [".claude", ".claude.json"] },
    movedBy: { variable: "CLAUDE_CONFIG_DIR", replaces: ".claude" },
    takesLooseSkills: true,
  },
  setting: (name, server) => {
    const address = "url" in server ? urlArguments(server) : ["--", server.command, ...server.args];
    return { run: ["claude", "mcp", "add", "--transport", withTransport(server).type, name, ...address] };
  },
};
