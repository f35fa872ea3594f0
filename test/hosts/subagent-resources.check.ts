import { expect, test } from "vitest";
import { machine, serving } from "./support/machine.js";

const PLUGIN = {
  "kit/.claude-plugin/plugin.json": '{ "name": "kit" }',
  "kit/commands/explore.md": "---\ndescription: Explore the code\n---\nStart the scout.",
  "kit/agents/scout.md": "---\nname: scout\ndescription: Looks around\n---\nCount the exits first.",
};

const uriIn = (text: string) => /subagent:\/\/[\w.-]*scout/.exec(text)?.[0];

const BY_TOOLS = {
  text: "Explore",
  steps: [
    { tool: /get_prompt$/, args: { name: "explore" } },
    ({ results: [prompt] }) => ({ tool: /read_prompt_file$/, args: { uri: uriIn(prompt) } }),
  ],
};

const byPrompt = (...steps) => ({ prompt: "explore", text: "", steps });

test.each([
  [
    "claude",
    byPrompt({ tool: /^ToolSearch$/, args: { query: "select:ReadMcpResourceTool" } }, ({ text }) => ({
      tool: /^ReadMcpResourceTool$/,
      args: { server: "team", uri: uriIn(text) },
    })),
  ],
  ["gemini", byPrompt(({ text }) => ({ tool: /^read_mcp_resource$/, args: { uri: uriIn(text) } }))],
  ["opencode", byPrompt(({ text }) => ({ tool: /^read_mcp_resource$/, args: { server: "team", uri: uriIn(text) } }))],
  ["codex", BY_TOOLS],
  ["copilot", BY_TOOLS],
])("in %s, a plugin's prompt over MCP leads the model to its subagent's text", async (host, turn) => {
  const user = machine(PLUGIN);
  const { results } = await user.ask(host, { server: serving(`${user.home}/kit`), ...turn });
  expect(results.at(-1)).toContain("Count the exits first.");
});
