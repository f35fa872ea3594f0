import { type Host, type HostFolders, urlArguments, withTransport } from "../host.js";
import { wholeLine } from "../typing/whole-line.js";

const COMMANDS = `about agents auth background bg bug bug-memory chat clear commands compact compress copy corgi dir
  directory docs editor exit export-session extensions footer gemma help hooks ide init mcp memory
  model new permissions plan policies privacy quit restore resume rewind settings setup-github
  shortcuts skills stats statusline summarize tasks terminal-setup theme tools upgrade usage vim voice`;

const foldersIn = (top: string): HostFolders => ({
  commands: { path: `${top}commands`, extension: ".toml", dialect: "gemini", nests: true },
  skills: `${top}skills`,
  otherSkills: top ? [".agents/skills"] : [],
  subagents: `${top}agents`,
  instructionFile: "GEMINI.md",
});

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
    user: { ...foldersIn(".gemini/"), instructionFile: ".gemini/GEMINI.md", plugins: ".gemini/extensions" },
    project: {
      ...foldersIn(".gemini/"),
      mcp: { file: ".gemini/settings.json", key: "mcpServers" },
      hooks: ".gemini/settings.json",
    },
    plugin: {
      ...foldersIn(""),
      mcp: { file: "gemini-extension.json", key: "mcpServers" },
      hooks: "hooks/hooks.json",
      manifest: "gemini-extension.json",
      root: { skill: "${extensionPath}", text: "$HOME/.gemini/extensions/{plugin}", settings: "${extensionPath}" },
    },
    format: "gemini",
    skillNames: "any",
    ownSubagents: ["browser_agent", "cli_help", "codebase_investigator", "generalist"],
    signs: { program: "gemini", paths: [".gemini"] },
    movedBy: { variable: "GEMINI_CLI_HOME", replaces: "" },
  },
  setting: (name, server) => {
    // Before `--`, it would take the server's flags for its own.
    const address = "url" in server ? urlArguments(server) : [server.command, "--", ...server.args];
    return { run: ["gemini", "mcp", "add", "--transport", withTransport(server).type, name, ...address] };
  },
};
