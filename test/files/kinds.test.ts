import { checkPrompts } from "cuecard/files";
import { describe, expect, test } from "vitest";
import { repositoryWith } from "./git.js";
import { folderWith, serve, skill, skillFiles, soon, write } from "./support.js";

const json = JSON.stringify;
const HOOKS = json({ hooks: { Stop: [{ hooks: [{ type: "command", command: "true" }] }] } });

async function itemsIn(files) {
  const { prompts, components, problems } = await checkPrompts(folderWith(files));
  expect(problems.filter(({ severity }) => severity === "error")).toEqual([]);
  return [
    ...prompts.map(({ name }) => `prompt ${name}`),
    ...components.map(({ kind, name }) => `${kind} ${name}`),
  ].sort();
}

describe("a file's path says what it is", () => {
  test.each([
    ["agents/critic.md", "subagent critic"],
    ["deep/critic.agent.md", "subagent critic"],
    [".claude/agents/critic.md", "subagent critic"],
    [".opencode/agent/critic.md", "subagent critic"],
    [".devin/agents/critic/AGENT.md", "subagent critic"],
    ["rules/lang/go.md", "instruction go"],
    ["instructions/go.md", "instruction go"],
    ["go.instructions.md", "instruction go"],
    [".cursor/rules/go.mdc", "instruction go"],
    [".devin/workflows/ship.md", "prompt ship"],
    ["commands/agents/list.md", "prompt list"],
    ["agents/pick.prompt.md", "prompt pick"],
  ])("%s is the %s", async (path, item) => {
    expect(await itemsIn({ [path]: "Text" })).toEqual([item]);
  });

  test("hooks and MCP settings stand where a plugin keeps them, and a project's are its own", async () => {
    const files = { "hooks/hooks.json": HOOKS, ".mcp.json": json({ mcpServers: { db: { command: "db" } } }) };
    expect(await itemsIn(files)).toEqual(["hooks hooks", "mcp mcp"]);
    expect(await itemsIn({ ...files, "package.json": "{}" })).toEqual([]);
  });

  test("nothing inside a skill counts, and nor does a repository's own AGENTS.md", async () => {
    const files = {
      "AGENTS.md": "x",
      "rules/CLAUDE.md": "x",
      "s/SKILL.md": skill("s"),
      "s/agents/a.md": "x",
      "s/b.mdc": "x",
    };
    expect(await itemsIn(files)).toEqual(["prompt s"]);
  });

  test("a shelf of skills is read, and a project's documents are not", async () => {
    expect(await itemsIn({ "skills/.curated/pdf/SKILL.md": skill("pdf"), "CLA.md": "x" })).toEqual(["prompt pdf"]);
  });

  test("settings that are no JSON are an error, which quotes none of them", async () => {
    const { problems } = await checkPrompts(folderWith({ ".mcp.json": '{\n"token": "SECRET"\n"a": 1 }' }));
    expect(problems).toMatchObject([{ id: "bad-settings", line: 3, message: "the file is not valid JSON" }]);
  });
});

describe("a plugin's manifest", () => {
  test("may have a map of commands, its own subagents, and settings in place", async () => {
    const manifest = {
      name: "kit",
      commands: { about: { source: "./docs/intro.md" }, hello: { content: "Hi $ARGUMENTS", description: "Greet" } },
      agents: ["./more/scout.md"],
      hooks: JSON.parse(HOOKS).hooks,
      mcpServers: { db: { command: "db" } },
    };
    const files = {
      ".claude-plugin/plugin.json": json(manifest),
      "docs/intro.md": "Intro",
      "more/scout.md": "x",
      "agents/other.md": "x",
      "commands/other.md": "x",
    };
    expect(await itemsIn(files)).toEqual(["hooks hooks", "mcp mcp", "prompt about", "prompt hello", "subagent scout"]);
    expect(await (await serve(files)).text("kit:hello", { input: "you" })).toContain("Hi you");
  });

  test("may be listed by Codex's marketplace", async () => {
    const plugins = [{ name: "kit", source: { source: "local", path: "./plugins/kit" } }];
    const files = {
      ".agents/plugins/marketplace.json": json({ plugins }),
      "plugins/kit/.codex-plugin/plugin.json": "{}",
      "plugins/kit/skills/s/SKILL.md": skill("s"),
      "docs/a.md": "x",
    };
    expect(await itemsIn(files)).toEqual(["prompt s"]);
  });

  test("of Gemini CLI gives its context file as an instruction", async () => {
    expect(await itemsIn({ "gemini-extension.json": json({ name: "kit" }), "GEMINI.md": "x" })).toEqual([
      "instruction GEMINI",
    ]);
  });
});

test("a skill's hidden files come if they are committed", async () => {
  const { folder } = repositoryWith({
    "s/SKILL.md": skill("s"),
    "s/.env.example": "x",
    "s/_rels/.rels": "x",
    ".gitignore": "*.key",
  });
  write(folder, { "s/.env": "SECRET", "s/_rels/.local": "SECRET", "s/a.key": "SECRET" });
  const { client } = await serve({ lib: { link: folder } }, { under: "lib" });
  expect(await skillFiles(client)).toEqual({ "skill://s/SKILL.md": ["SKILL.md", ".env.example", "_rels/.rels"] });
});

test("a saved subagent is served anew", async () => {
  const { top, client } = await serve({ "agents/critic.md": "One" }, { watch: true });
  const [{ uri }] = (await client.listResources()).resources;
  write(top, { "agents/critic.md": "Two" });
  await soon(async () => (await client.readResource(uri)).contents[0].text).toBe("Two");
});
