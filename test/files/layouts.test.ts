import { join } from "node:path";
import { checkPrompts, loadPrompts } from "cuecard/files";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { makeServer } from "../support/server.js";
import { repositoryWith } from "./git.js";
import { check, folderWith, ids, md, serve, skill, skillFiles } from "./support.js";

const json = JSON.stringify;
const DOCUMENTS = { "docs/design.md": "SECRET", "notes/helper.md": "SECRET", "RELEASE-NOTES.md": "SECRET" };

describe("a project", () => {
  test.each([
    [".cursor/skills/a/SKILL.md", ".cursor/rules/x.md"],
    [".codex/prompts/a.md", ".codex/notes.md"],
    [".codex/skills/a/SKILL.md", ".codex/skills/loose.md"],
    [".opencode/command/a.md", ".opencode/agent/x.md"],
    [".opencode/skill/group/a/SKILL.md", ".opencode/INSTALL.md"],
    [".windsurf/workflows/a.md", ".windsurf/rules/x.md"],
  ])("with only %s gives that alone", async (prompt, other) => {
    expect(await (await serve({ ...DOCUMENTS, [prompt]: skill("a"), [other]: "SECRET" })).names()).toEqual(["a"]);
  });

  test.each(["package.json", "go.mod", "App.csproj", "src/app/main.py", ".codex/config.toml"])(
    "with %s is not read whole, and the message says what to do",
    async (sign) => {
      const { names, logs } = await serve({ ...DOCUMENTS, [sign]: "" });
      expect(await names()).toEqual([]);
      expect(logs()).toEqual([expect.stringMatching(/not RELEASE-NOTES.md, docs, notes\. .*give that folder itself/)]);
    },
  );

  test("inside a library is not read whole either", async () => {
    const files = { "a.md": "A", "tool/package.json": "{}", "tool/docs/x.md": "SECRET", "tool/prompts/b.md": "B" };
    expect(await (await serve(files)).names()).toEqual(["a", "b"]);
  });

  test("with code and commands needs no warning, and one with no prompts gets one from check", async () => {
    expect(await check({ ...DOCUMENTS, "package.json": "{}", ".claude/commands/a.md": "A" })).toEqual([]);
    expect(ids(await checkPrompts(folderWith({ "README.md": "x" })))).toEqual(["no-prompts ."]);
  });
});

describe("a plugin", () => {
  const CONTENTS = {
    ...DOCUMENTS,
    "commands/md.md": "M",
    "commands/ns/toml.toml": 'prompt = "T"',
    "skills/catalog.md": "SECRET",
    "skills/s/SKILL.md": skill("s"),
    "skills/s/inner/SKILL.md": skill("inner"),
  };

  test.each([
    [".claude-plugin/plugin.json", ["md", "s"]],
    [".cursor-plugin/plugin.json", ["md", "s"]],
    [".codex-plugin/plugin.json", ["s"]],
    ["plugin.json", ["s"]],
    ["gemini-extension.json", ["s", "toml"]],
  ])("with %s gives what its host would", async (manifest, expected) => {
    const { names, text, report } = await serve({ ...CONTENTS, [manifest]: json({ name: "kit" }) });
    expect([await names(), await text("kit:s"), report.problems]).toEqual([expected, "Do it.", []]);
  });

  test("names its own folders and files, and is served beside a project's commands", async () => {
    const { names } = await serve({
      ...CONTENTS,
      ".claude-plugin/plugin.json": json({ commands: ["./extra/one.md", "../out"], skills: "./more" }),
      "extra/one.md": "1",
      "extra/two.md": "SECRET",
      "more/t/SKILL.md": skill("t"),
      ".claude/commands/lint.md": "L",
    });
    expect(await names()).toEqual(["lint", "one", "s", "t"]);
  });

  test("whose manifest is broken gives nothing", async () => {
    const { names, report } = await serve({ ...CONTENTS, ".claude-plugin/plugin.json": "{" });
    expect([await names(), ids(report)]).toEqual([[], ["bad-plugin .claude-plugin/plugin.json"]]);
  });

  test("is known in a marketplace, and in a folder that is read whole", async () => {
    const plugins = [
      { name: "one", source: "./plugins/first" },
      { name: "two", source: "second" },
      { name: "far", source: { source: "github", repo: "acme/far" } },
      { name: "picked", source: "./", skills: ["./skills/a"] },
    ];
    const files = {
      ".claude-plugin/marketplace.json": json({ metadata: { pluginRoot: "./plugins" }, plugins }),
      "plugins/first/commands/help.md": "One",
      "plugins/second/.claude-plugin/plugin.json": json({ name: "two" }),
      "plugins/second/commands/help.md": "Two",
      "plugins/second/agents/x.md": "SECRET",
      "skills/a/SKILL.md": skill("a"),
      "skills/unlisted/SKILL.md": skill("unlisted"),
    };
    expect(await (await serve(files)).names()).toEqual(["a", "one.help", "two.help"]);
    expect(await (await serve(files, { under: "plugins" })).names()).toEqual(["commands.help", "two.help"]);
  });
});

describe("the files that a prompt names can be read, under its rule", () => {
  const read = (client, uri: string) =>
    client.readResource(uri).then(
      ({ contents }) => contents[0].text,
      () => undefined,
    );

  test("in a plugin", async () => {
    const root = "${CLAUDE_PLUGIN_ROOT}";
    const named = ["scripts/run.sh", "examples/", ".env", "admin.md", "local.txt", "../outside.txt"];
    const body = named.map((path) => `${root}/${path}`).join(" ");
    const { as, client } = await serve(
      {
        "outside.txt": "SECRET",
        "kit/.claude-plugin/plugin.json": "{}",
        "kit/.gitignore": "local.txt",
        "kit/commands/go.md": body,
        "kit/skills/s/SKILL.md": skill("s", "", body),
        "kit/scripts/run.sh": "RUN",
        "kit/scripts/other.sh": "SECRET",
        "kit/examples/a.txt": "A",
        "kit/.env": "SECRET",
        "kit/local.txt": "SECRET",
        "kit/admin.md": md("roles: admin", "SECRET"),
      },
      { under: "kit", public: true, restrict: { "commands/go.md": { roles: ["sre"] } } },
    );
    const uri = "skill://go-files/scripts/run.sh";
    expect([await read(as({ roles: ["sre"] }).client, uri), await read(client, uri)]).toEqual(["RUN", undefined]);
    expect(await skillFiles(client)).toEqual({
      "skill://s/SKILL.md": ["SKILL.md", "scripts/run.sh", "examples/a.txt"],
    });
  });

  test("from a VS Code prompt, and check tells of one that is missing", async () => {
    const { client, top } = await serve({
      "package.json": "{}",
      ".github/prompts/a.prompt.md": "See [style](../../docs/style.md)\nand [more](./gone.md).",
      "docs/style.md": "STYLE",
    });
    expect(await read(client, "skill://a-files/docs/style.md")).toBe("STYLE");
    expect((await checkPrompts(top)).problems).toMatchObject([{ id: "missing-file", line: 2 }]);
  });
});

test("a host's folder follows links only in the user's home", async () => {
  const files = { "dotfiles/commands/a.md": "A", ".claude/commands": { link: "../dotfiles/commands" } };
  const [home, project] = [folderWith(files), folderWith(files)];
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("HOME", home);
  const load = async (top: string) => (await loadPrompts(makeServer(), join(top, ".claude"))).report;
  expect((await load(home)).prompts).toMatchObject([{ name: "a" }]);
  expect(await load(project)).toMatchObject({ prompts: [], problems: [{ id: "outside-link", file: "commands" }] });
});

test("a host's folder that is a link keeps the host's dialect", async () => {
  const files = { "dotfiles/a.md": "Fix $FILE", ".codex/prompts": { link: "../dotfiles" } };
  expect((await serve(files, { under: ".codex/prompts" })).report.prompts).toMatchObject([{ dialect: "codex" }]);
});

describe("what git ignores", () => {
  test("is not served, by whichever file of patterns", async () => {
    const { folder } = repositoryWith({
      ".gitignore": "*.local.md\r\nscratch/\r\n*.key",
      "lib/.gitignore": "!kept.local.md",
      ".git/info/exclude": "mine.md",
      ...Object.fromEntries(["a.local", "kept.local", "mine", "scratch/x"].map((name) => [`lib/${name}.md`, "x"])),
      "lib/link.md": { link: "scratch/x.md" },
      "lib/attaches.md": md("arguments: {}", '{% attach "mine.md" %}'),
      "lib/s/SKILL.md": skill("s"),
      "lib/s/api.key": "SECRET",
    });
    const report = await checkPrompts(join(folder, "lib"));
    expect(report.prompts.map(({ name }) => name)).toEqual(["kept.local", "s"]);
    expect(report.skipped).toContainEqual({ file: "s/api.key", reason: "ignored by git" });
  });

  test("is served from a host's folder, or from one that is given by name", async () => {
    const { folder } = repositoryWith({
      ".gitignore": ".claude\nbuild",
      ".claude/commands/a.md": "A",
      "build/b.md": "B",
    });
    expect((await checkPrompts(folder)).prompts).toMatchObject([{ name: "a" }]);
    expect((await checkPrompts(join(folder, "build"))).prompts).toMatchObject([{ name: "b" }]);
  });
});

test.each([
  [["backend/package.json", "frontend/package.json"], []],
  [[".claude/settings.json", "app.py"], []],
  [["packages/a/package.json"], []],
  [["backend/api/main.py"], []],
  [
    ["backend/b.md", "scripts/lint.py", ".claude/settings.json"],
    ["b", "n"],
  ],
  [
    ["s/SKILL.md", "s/package.json"],
    ["n", "s"],
  ],
])("beside %j, docs/n.md gives %j", async (paths, expected) => {
  const { names, report } = await serve(Object.fromEntries(["docs/n.md", ...paths].map((path) => [path, "x"])));
  expect(await names()).toEqual(expected);
  if (expected.length === 0) expect(ids(report)).toEqual(["left-out ."]);
});

test("git's patterns can let a generated file in, for an attachment or a skill", async () => {
  const { names, client } = await serve({
    ".gitignore": "gen/*\n!gen/s.json\ndist/\n!s/dist/\n",
    "a.md": md("arguments: {}", '{% attach "gen/s.json" %}'),
    "gen/s.json": "{}",
    "s/SKILL.md": skill("s"),
    "s/dist/run.js": "x",
  });
  expect(await names()).toEqual(["a", "s"]);
  expect(await skillFiles(client)).toEqual({ "skill://s/SKILL.md": ["SKILL.md", "dist/run.js"] });
});

test("a skill's backup copies are left out", async () => {
  const copies = ["a.md~", "a.md.orig", "a.md.bak", "#a.md#", "a.md.1", "a_BASE_71.md"];
  const files = Object.fromEntries(["a.md", ...copies].map((name) => [`s/${name}`, "x"]));
  const { client } = await serve({ "s/SKILL.md": skill("s"), ...files });
  expect(await skillFiles(client)).toEqual({ "skill://s/SKILL.md": ["SKILL.md", "a.md"] });
});
