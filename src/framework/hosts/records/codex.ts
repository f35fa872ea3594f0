import type { Host, HostFolders } from "../host.js";

const folders: HostFolders = { skills: ".agents/skills", otherSkills: [".codex/skills"] };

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
    user: folders,
    project: folders,
    signs: { program: "codex", paths: [".codex"] },
    movedBy: { variable: "CODEX_HOME", replaces: ".codex" },
  },
  setting: (name, server) => {
    const entry = "url" in server ? { url: server.url, http_headers: server.headers } : server;
    return { where: "~/.codex/config.toml", toml: { mcp_servers: { [name]: entry } } };
  },
};
