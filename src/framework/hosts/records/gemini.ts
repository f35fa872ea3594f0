import { type Host, type HostFolders, urlArguments, withTransport } from "../host.js";
import { wholeLine } from "../typing/whole-line.js";

const COMMANDS = `about agents auth background bg bug bug-memory chat clear commands compact compress copy corgi dir
  directory docs editor exit export-session extensions footer gemma help hooks ide init mcp memory
  model new permissions plan policies privacy quit restore resume rewind settings setup-github
  shortcuts skills stats statusline summarize tasks terminal-setup theme tools upgrade usage vim voice`;

const folders: HostFolders = {
  commands: { path: ".gemini/commands", extension: ".toml", dialect: "gemini" },
  skills: ".gemini/skills",
  otherSkills: [".agents/skills"],
};

export const gemini: Host = {
  id: "gemini",
  title: "Gemini CLI",
  clientNames: ["gemini-cli-mcp-client"],
  quirks: {
    typing: wholeLine,
    keeps: "one text",
    resourceTool: "read_mcp_resource",
    readsOnlyListed: true,
    longestToolResult: 38_000,
    reservedNames: COMMANDS.split(/\s+/),
  },
  layouts: [
    {
      project: ".gemini",
      homes: [".gemini"],
      prompts: ["commands"],
      skills: ["skills"],
      subagents: ["agents"],
      instructions: [],
    },
  ],
  folders: {
    user: folders,
    project: folders,
    signs: { program: "gemini", paths: [".gemini"] },
    movedBy: { variable: "GEMINI_CLI_HOME", replaces: "" },
  },
  setting: (name, server) => {
    // Before `--`, it would take the server's flags for its own.
    const address = "url" in server ? urlArguments(server) : [server.command, "--", ...server.args];
    return { run: ["gemini", "mcp", "add", "--transport", withTransport(server).type, name, ...address] };
  },
};
