import { checkPrompts } from "cuecard/files";
import { expect, test } from "vitest";
import { project, workspace } from "../cli/run.js";
import { folderWith } from "../files/support.js";
import { file, skill, template } from "./edited.js";

// Each in two parts, so that no scanner takes this file for a leak.
const GITHUB = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
const AWS = `AKIA${"Q7W3".repeat(4)}`;
const OWN = `cuecard_${"0f".repeat(32)}`;

const problemsIn = async (files) =>
  (await checkPrompts(folderWith(files))).problems.map(
    ({ id, file, line, severity }) => `${severity} ${id} ${file}:${line}`,
  );

test("a secret is found once in any file that is served, and is never printed", async () => {
  const files = {
    "commands/a.md": template("", '{% render "login" %}'),
    "commands/b.md": template("", '{% render "login" %}'),
    "_partials/login.md": `Log in\r\nwith ${GITHUB}`,
    "agents/c.md": file(`description: ${AWS}`),
    ".mcp.json": JSON.stringify({ mcpServers: { a: { url: "https://example.com", headers: { key: OWN } } } }),
    "skills/s/SKILL.md": skill("s"),
    "skills/s/run.sh": `TOKEN=${GITHUB}`,
    "skills/s/example.sh": `TOKEN=${GITHUB} # secretlint-disable-line\nKEY=AKIAIOSFODNN7EXAMPLE\naccount_id=123456789012`,
  };
  expect(await problemsIn(files)).toEqual(
    [".mcp.json:1", "_partials/login.md:2", "agents/c.md:2", "skills/s/run.sh:1"].map(
      (place) => `warning secret ${place}`,
    ),
  );
  const { code, stdout, stderr } = await workspace(files).run(["check", ".", "--strict", "--json"]);
  expect(code).toBe(1);
  for (const secret of [GITHUB, AWS, OWN]) expect(stdout + stderr).not.toContain(secret.slice(-12));
});

test.each([
  ["_partials/p.md", { "a.md": template("", '{% render "p" %}') }],
  ["agents/a.md", {}],
  ["rules/a.md", {}],
  ["skills/s/SKILL.md", {}],
  ["hooks/hooks.json", {}],
  [".mcp.json", {}],
])("a conflict in %s is an error", async (path, others) => {
  const problems = await problemsIn({ ...others, [path]: "<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> next" });
  expect(problems).toEqual([expect.stringMatching(`^error (?:conflict-marker|bad-settings) ${path}:1`)]);
});

test("plugins as their authors write them have no warning, unless a file that they need is missing", async () => {
  const plugin = (name) => ({
    [`${name}/.claude-plugin/plugin.json`]: JSON.stringify({ name }),
    [`${name}/commands/help.md`]: file(
      "allowed-tools: Bash(git:*)\nmodel: opus",
      `!\`git status\` ${name} \${CLAUDE_PLUGIN_DATA}`,
    ),
    [`${name}/commands/teach-${name}.md`]: "Write\n```\n${CLAUDE_PLUGIN_ROOT}/examples/your-script.sh\n```",
    [`${name}/commands/run-${name}.md`]: "Run\n```\n${CLAUDE_PLUGIN_ROOT}/scripts/a.sh\n```",
  });
  const files = { ...plugin("one"), ...plugin("two"), "one/scripts/a.sh": "true" };
  expect(await problemsIn({ ...files, "two/scripts/a.sh": "true" })).toEqual([]);
  expect(await problemsIn({ ...files, "two/scripts/b.sh": "true" })).toEqual([
    "warning missing-file two/commands/run-two.md:3",
  ]);
});

test("a folder of prompts outside every source is named once", async () => {
  const files = {
    "cuecard.yaml": "sources: { a: { path: ./teams/a } }",
    ".gitignore": "notes",
    ...Object.fromEntries(
      [
        "teams/a/x.md",
        "teams/b/deep/x.md",
        "teams/b/y.md",
        "stray.md",
        "README.md",
        "docs/how.md",
        "notes/n.md",
        "tools/t.sh",
      ].map((path) => [path, "Text"]),
    ),
  };
  expect(await problemsIn(files)).toEqual(["warning no-source teams/b:1"]);
  expect(await problemsIn({ ...files, "cuecard.yaml": `${files["cuecard.yaml"]}\nignore: [no-source]` })).toEqual([]);
});

test("a role in code that the manifest lacks is named by check, and as the server starts", async () => {
  const { run } = project({
    "library/cuecard.yaml": "roles: [security]\nsources: { all: { path: ., public: true } }",
    "library/a.md": "Text",
    "server.js": `import { MCPServer } from "cuecard";
import { loadPrompts } from "cuecard/files";
const server = new MCPServer({ name: "test", version: "1.0.0" });
await loadPrompts(server, "library");
server.prompt({ name: "audit", roles: ["security", "secuirty"] }, () => "Audit");
export default server;`,
  });
  const complaint = "the role 'secuirty' is not among the manifest's roles. Did you mean 'security'?";
  const [checked, served] = await Promise.all([run(["check", "server.js"]), run(["serve", "server.js"])]);
  expect(checked.stdout).toBe(`server.js:5: warning: In 'audit', ${complaint} [unknown-role]\n`);
  expect(served.stderr).toContain(`In code, ${complaint}`);
});
