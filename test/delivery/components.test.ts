import { load } from "js-yaml";
import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { HOSTS, json, library, md, skill } from "./support.js";

const headerOf = (text) => load(/^---\n(.*?)^---/ms.exec(text)[1]);

test("a subagent keeps its bytes in its own host, and its limits in the others", async () => {
  const scout = skill("scout", "Scout ${area}.", "tools: Read, Grep, Bash(git log:*), mcp__jira__find\nmodel: opus");
  const { files, omissions } = await (await library({ "agents/scout.md": scout }))("user", `${HOSTS},cursor`);
  expect(files[".claude/agents/scout.md"]).toBe(scout);
  const described = { description: "About scout" };
  expect(headerOf(files[".copilot/agents/scout.agent.md"])).toEqual({ ...described, tools: ["read", "grep"] });
  expect(headerOf(files[".cursor/agents/scout.md"])).toEqual({ name: "scout", ...described, readonly: true });
  expect(headerOf(files[".gemini/agents/scout.md"])).toEqual({
    name: "scout",
    ...described,
    tools: ["read_file", "grep_search"],
  });
  expect(parseToml(files[".codex/agents/scout.toml"])).toMatchObject({
    sandbox_mode: "read-only",
    web_search: "disabled",
    developer_instructions:
      "Scout ${area}.\n\nIn this role, use tools only for these: read, grep, Bash(git log:*), mcp__jira__find.",
  });
  const { mode, permission } = headerOf(files[".config/opencode/agents/scout.md"]);
  expect(mode).toBe("subagent");
  expect(permission).toMatchObject({ bash: "deny", edit: "deny", webfetch: "deny", "*_*": "deny" });
  expect(Object.values(permission)).not.toContain("allow");
  expect(permission).not.toHaveProperty("read");
  const lacking = (text) => omissions.filter(({ lacks }) => lacks.includes(text)).map(({ hosts }) => hosts);
  expect(lacking("the tools Bash(git log:*), mcp__jira__find")).toEqual(["copilot", "gemini", "opencode"]);
  expect(lacking("a firm limit")).toEqual(["codex", "cursor"]);
});

test.each([
  [
    "x.agent.md",
    md("description: d\ntools: [search/codebase, edit/editFiles, github/search]", "x"),
    "Read,Glob,Grep,Edit,Write",
  ],
  ["x.agent.md", md("description: d\ntools: ['*']", "x"), undefined],
  [".gemini/agents/x.md", skill("x", "x", "tools: [read_file, mcp_*]"), "Read"],
  [".opencode/agents/x.md", md("description: d\ntools: { '*': false, grep: true }", "x"), "Grep"],
  [
    ".opencode/agents/x.md",
    md("description: d\npermission: { edit: deny, bash: { '*': deny, 'ls *': allow }, task: deny }", "x"),
    "Read,Glob,Grep,WebFetch,WebSearch,TodoWrite,Skill",
  ],
  [
    ".codex/agents/x.toml",
    'name = "x"\ndescription = "d"\nsandbox_mode = "read-only"\ndeveloper_instructions = "x"',
    "Read,Glob,Grep,WebFetch,WebSearch,TodoWrite,Skill,Agent",
  ],
])("Claude Code gives %s no more tools than it had: %j", async (path, text, tools) => {
  const { files } = await (await library({ [path]: text }))("user", "claude");
  expect(headerOf(files[".claude/agents/x.md"]).tools?.join()).toBe(tools);
});

test("a tool that is forbidden in part is forbidden whole, and a list with no match leaves no tool", async () => {
  const deliver = await library({
    "agents/a.md": skill("a", "x", "disallowedTools: Write, Edit, Bash(rm:*)"),
    "agents/b.md": skill("b", "x", "tools: mcp__jira__find"),
  });
  const { files } = await deliver("user", "gemini");
  expect(headerOf(files[".gemini/agents/a.md"]).tools.join()).not.toMatch(/write_file|replace|shell/);
  expect(headerOf(files[".gemini/agents/b.md"]).tools).toEqual([]);
});

test("a subagent takes the place of no other, nor of one of the host's own", async () => {
  const deliver = await library({
    "cuecard.yaml": "sources:\n  a: { path: a }\n  b: { path: b }\n",
    "a/agents/scout.md": skill("scout"),
    "a/agents/plan.md": skill("plan"),
    "b/agents/scout.md": skill("scout"),
    "b/agents/critic.md": skill("critic"),
  });
  const { paths } = await deliver("user", "opencode");
  expect(paths.map((path) => path.split("/").at(-1))).toEqual(["a-plan.md", "a-scout.md", "b-scout.md", "critic.md"]);
});

test("a subagent that only people may choose stays so", async () => {
  const deliver = await library({ "lead.agent.md": md("description: d\ndisable-model-invocation: true", "Lead.") });
  const { files, paths } = await deliver("user", "claude,gemini,opencode");
  expect(paths).toEqual([
    ".claude/skills/lead/SKILL.md",
    ".config/opencode/agents/lead.md",
    ".gemini/commands/lead.toml",
  ]);
  expect(headerOf(files[paths[0]])["disable-model-invocation"]).toBe(true);
  expect(headerOf(files[paths[1]]).mode).toBe("primary");
});

test("an instruction that always applies is a file, or a part of the user's own", async () => {
  const { files, parts } = await (await library({ "rules/tone.md": "Be brief.\n" }))("user", HOSTS.join());
  expect(files).toEqual({
    ".claude/rules/tone.md": "Be brief.\n",
    ".copilot/instructions/tone.instructions.md": '---\napplyTo: "**"\n---\n\nBe brief.\n',
  });
  expect(parts).toEqual(
    [".codex/AGENTS.md", ".gemini/GEMINI.md", ".config/opencode/AGENTS.md"].map((file) => ({
      file,
      text: "Be brief.",
    })),
  );
});

test("in a project, a host that reads another's instructions gets none of its own", async () => {
  const { paths, parts } = await (await library({ "rules/tone.md": "Be brief." }))("project", "copilot,codex,opencode");
  expect({ paths, parts }).toEqual({ paths: [], parts: [{ file: "AGENTS.md", text: "Be brief." }] });
});

test.each([
  ["rules/web.md", "paths: ['**/*.{ts,tsx}', 'web/**']"],
  ["rules/web.md", "globs: '**/*.{ts,tsx}, web/**'"],
  ["web.instructions.md", "applyTo: '**/*.{ts,tsx}, web/**'"],
  ["web.mdc", "globs: **/*.{ts,tsx},web/**\nalwaysApply: false"],
])("%s keeps its paths, and is a skill where a host has none: %s", async (path, header) => {
  const deliver = await library({ [path]: md(header, "Use hooks.") });
  const written = async (host) => Object.values((await deliver("project", host)).files)[0];
  expect(headerOf(await written("claude")).paths).toEqual(["**/*.{ts,tsx}", "web/**"]);
  expect(headerOf(await written("copilot")).applyTo).toMatch(/^\*\*\/\*\.\{ts,tsx\}, ?web\/\*\*$/);
  expect(await written("cursor")).toContain("globs: **/*.{ts,tsx},web/**\n");
  expect(headerOf(await written("codex")).description).toContain("files that match **/*.{ts,tsx}, web/**");
});

test("another host's text attaches no file and runs no command", async () => {
  const deliver = await library({
    "a.instructions.md": "Ask @./secrets.txt about `@Override`.",
    "b.instructions.md": md("applyTo: '*.sh'", "Never write !`date`."),
  });
  expect((await deliver("user", "claude")).all).toContain("Ask @\u2060./secrets.txt about `@Override`.");
  expect((await deliver("marketplace", "claude")).all).toContain("!\u2060`date`");
});

test("MCP servers are written as each host spells them, or named", async () => {
  const deliver = await library({
    ".claude-plugin/plugin.json": json({ name: "kit" }),
    "server.js": "",
    ".mcp.json": json({
      mcpServers: {
        local: { command: "node", args: ["${CLAUDE_PLUGIN_ROOT}/server.js"], env: { KEY: "${KEY}" } },
        remote: { type: "http", url: "https://example.com/mcp", headers: { Authorization: "Bearer ${TOKEN}" } },
        asks: { command: "x", args: ["${user_config.key}"] },
      },
    }),
  });
  const { parts, files, omissions } = await deliver("user", "codex,opencode");
  const script = "/home/.cuecard/plugins/kit/server.js";
  expect(parts.map(({ path, value }) => [path.join("."), value])).toEqual([
    ["mcp_servers.local", { command: "node", args: [script], env_vars: ["KEY"] }],
    ["mcp_servers.remote", { url: "https://example.com/mcp", bearer_token_env_var: "TOKEN" }],
    ["mcp.local", { type: "local", command: ["node", script], environment: { KEY: "{env:KEY}" } }],
    [
      "mcp.remote",
      { type: "remote", url: "https://example.com/mcp", headers: { Authorization: "Bearer {env:TOKEN}" } },
    ],
  ]);
  expect(files).toHaveProperty([".cuecard/plugins/kit/server.js"]);
  expect(omissions).toMatchObject(
    ["codex", "opencode"].map((hosts) => ({ hosts, plugin: "kit", lacks: "the server 'asks'" })),
  );
});

test("a server that may use only some tools goes only to hosts that can keep it to them", async () => {
  const deliver = await library({
    "gemini-extension.json": json({
      name: "kit",
      version: "1.0.0",
      mcpServers: { db: { command: "db", includeTools: ["read"] } },
    }),
  });
  const { parts, omissions, paths } = await deliver("user", "claude,copilot");
  expect(parts).toMatchObject([{ value: { tools: ["read"] } }]);
  expect({ paths, omissions }).toMatchObject({ paths: [], omissions: [{ hosts: "claude", kind: "mcp" }] });
});
