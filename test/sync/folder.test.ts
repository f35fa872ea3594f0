import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { filesIn, listed, skill, withLibrary } from "./support.js";

const FIX = "---\r\nallowed-tools: Bash(git:*)\r\ndescription: Fix it\r\n---\r\nFix this: $ARGUMENTS\r\n";
const LIBRARY = {
  "commands/fix.md": FIX,
  "commands/explain.toml": 'prompt = "Explain {{args}}"\n',
  "skills/pdf/SKILL.md": skill("pdf"),
  "skills/pdf/scripts/fill": "#!/bin/sh\n",
};

test("adds, changes and removes, and says so", async () => {
  const { sync, synced, write, at } = withLibrary(LIBRARY);
  chmodSync(at("lib/skills/pdf/scripts/fill"), 0o755);
  const first = await sync("--for", "claude,gemini");
  expect(first).toMatchObject({ code: 0, stderr: "" });
  expect(first.stdout).toBe(`Added 3
  explain, fix, pdf

New, and can run commands on this machine
  fix, pdf

Synced: 2 prompts and 1 skill in Claude Code and Gemini CLI.
`);
  expect(synced()).toEqual({
    ".claude/commands/fix.md": FIX,
    ".claude/commands/explain.md": expect.stringContaining("Explain $ARGUMENTS"),
    ".claude/skills/pdf/SKILL.md": skill("pdf"),
    ".claude/skills/pdf/scripts/fill": "#!/bin/sh\n",
    ".gemini/commands/fix.toml": expect.stringContaining("Fix this: {{args}}"),
    ".gemini/commands/explain.toml": LIBRARY["commands/explain.toml"],
    ".gemini/skills/pdf/SKILL.md": skill("pdf"),
    ".gemini/skills/pdf/scripts/fill": "#!/bin/sh\n",
  });
  expect(statSync(at("home/.claude/skills/pdf/scripts/fill")).mode & 0o100).toBeTruthy();
  expect(statSync(at("home/.claude/skills/pdf/SKILL.md")).mode & 0o111).toBe(0);

  const recordedAt = statSync(at("home/.cuecard/sync.json")).mtimeMs;
  expect((await sync()).stdout).toBe("Up to date: 2 prompts and 1 skill in Claude Code and Gemini CLI.\n");
  expect(statSync(at("home/.cuecard/sync.json")).mtimeMs).toBe(recordedAt);

  rmSync(at("lib/commands/explain.toml"));
  rmSync(at("lib/skills/pdf/scripts"), { recursive: true });
  write("lib/skills/pdf/forms.md", "Forms");
  write("lib/commands/plan.md", "Plan it");
  const before = synced();
  const check = await sync("--check");
  expect(check.code).toBe(1);
  expect(["Would add", "Would change", "Would remove"].map((each) => listed(check.stdout, each))).toEqual([
    ["plan"],
    ["pdf"],
    ["explain"],
  ]);
  expect(synced()).toEqual(before);

  await sync();
  expect(
    Object.keys(synced())
      .filter((path) => path.startsWith(".gemini"))
      .sort(),
  ).toEqual([
    ".gemini/commands/fix.toml",
    ".gemini/commands/plan.toml",
    ".gemini/skills/pdf/SKILL.md",
    ".gemini/skills/pdf/forms.md",
  ]);
  expect((await sync("--check")).code).toBe(0);

  await sync("--remove", "--for", "gemini");
  expect(Object.keys(synced()).map((path) => path.split("/")[0])).toEqual(Array(4).fill(".claude"));
  rmSync(at("lib"), { recursive: true });
  expect(await sync("--remove")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Removed from Claude Code"),
  });
  expect(Object.keys(filesIn(at("home")))).toEqual([".keep"]);
});

test("--check writes nothing at all", async () => {
  const { sync, home } = withLibrary(LIBRARY);
  expect(listed((await sync("--check")).stdout, "New, and can run")).toEqual(["fix", "pdf"]);
  expect(execFileSync("ls", ["-A", home], { encoding: "utf8" })).toBe(".keep\n");
});

test("--roles says who the caller is", async () => {
  const { sync, synced } = withLibrary({
    "open.md": "Open",
    "triage.md": "---\nroles: [sre]\n---\nTriage",
    "skills/keys/SKILL.md": skill("keys", "Rotate", "roles: [sre]\n"),
  });
  await sync("--roles", "sre");
  expect(Object.keys(synced())).toHaveLength(3);
  expect(listed((await sync("--roles", "dev")).stdout, "Removed")).toEqual(["keys", "triage"]);
  expect(synced()).toEqual({ ".claude/commands/open.md": "Open" });
});

test("a prompt that needs the server stays on MCP, and its old file goes", async () => {
  const { sync, synced, write } = withLibrary({ "review.md": "Review", "_partials/style.md": "Be brief" });
  await sync();
  write("lib/review.md", '---\narguments:\n  diff: { required: true }\n---\n{{ diff | upcase }} {% render "style" %}');
  write("lib/count.md", "---\narguments:\n  n: { type: integer }\n---\n{% if n > 1 %}Many{% endif %}");
  const { code, stdout } = await sync("--roles", "dev");
  expect(code).toBe(0);
  expect(synced()).toEqual({});
  expect(listed(stdout, "Stays on MCP")).toEqual(expect.arrayContaining(["count", "review"]));
  expect(stdout).toMatch(/claude mcp add --transport stdio lib -- .* serve \S+lib --roles dev\n/);
  expect(stdout).not.toContain("Codex");
  expect((await sync()).stdout).toMatch(/^Stays on MCP\n(?: .*\n)+\nUp to date/);
});

test("a broken file is not taken for a withdrawn one", async () => {
  const { sync, synced, write, at } = withLibrary(LIBRARY);
  await sync();
  const before = synced();
  write("lib/commands/fix.md", "---\nroles: [a\n---\nFix");
  write("lib/skills/pdf/SKILL.md", "---\nroles: [a\n---\nFill");
  rmSync(at("lib/commands/explain.toml"));
  expect(await sync()).toMatchObject({ code: 1, stderr: expect.stringContaining("commands/fix.md") });
  expect(synced()).toEqual(before);

  rmSync(at("lib"), { recursive: true });
  expect((await sync()).code).toBe(1);
  expect(synced()).toEqual(before);
});

test("a git URL is a target, and another ref of it is the same one", async () => {
  const { run, synced, write, at } = withLibrary({
    "fix.md": "One",
    "skills/pdf/SKILL.md": skill("pdf"),
    "skills/pdf/run": "",
  });
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], { cwd: at("lib") });
  chmodSync(at("lib/skills/pdf/run"), 0o755);
  for (const args of [
    ["init", "-qb", "main"],
    ["add", "."],
    ["commit", "-qm", "One"],
    ["tag", "v1"],
  ])
    git(...args);
  write("lib/fix.md", "Two");
  git("commit", "-qam", "Two");
  for (const [ref, text] of Object.entries({ v1: "One", main: "Two" })) {
    expect((await run(["sync", `git+file://${at("lib")}#${ref}`, "--for", "claude"])).code).toBe(0);
    expect(synced()[".claude/commands/fix.md"]).toBe(text);
  }
  expect(statSync(at("home/.claude/skills/pdf/run")).mode & 0o100).toBeTruthy();

  write("lib/fix.md", "---\nroles: [a\n---\nThree");
  git("commit", "-qam", "Three");
  const broken = await run(["sync", `git+file://${at("lib")}#main`]);
  expect(broken).toMatchObject({ code: 1, stderr: expect.stringContaining("an earlier one is used") });
  expect(synced()[".claude/commands/fix.md"]).toBe("Two");

  rmSync(at("lib"), { recursive: true });
  const gone = await run(["sync", `git+file://${at("lib")}#main`]);
  expect(gone).toMatchObject({ code: 1, stderr: expect.stringContaining("cannot fetch") });
  expect(Object.keys(synced())).toHaveLength(3);
});

test("--watch follows a folder", async () => {
  const { start, synced, write } = withLibrary({ "fix.md": "One" });
  const watching = start(["sync", "lib", "--for", "claude", "--watch"]);
  await watching.until(/Watching/);
  write("lib/fix.md", "Two");
  await watching.until(/Changed 1/);
  expect(synced()).toEqual({ ".claude/commands/fix.md": "Two" });
});

test("a skill's loose header is mended only for the hosts that would refuse it", async () => {
  const loose = "---\nargument-hint: [file] [page]\n---\nFill it in.\n";
  const { sync, synced } = withLibrary({ "skills/pdf/SKILL.md": loose });
  await sync("--for", "claude,codex");
  expect(synced()).toEqual({
    ".claude/skills/pdf/SKILL.md": loose,
    ".agents/skills/pdf/SKILL.md": expect.stringMatching(/^name: "?pdf/m),
  });
});

test("a source that cannot be read is not taken for an empty one", async () => {
  const { sync, synced, at } = withLibrary({
    "cuecard.yaml": "sources:\n  a: { path: a }\n  b: { path: b }\n",
    "a/fix.md": "Fix",
    "b/plan.md": "Plan",
  });
  await sync();
  rmSync(at("lib/b"), { recursive: true });
  expect((await sync()).code).toBe(1);
  expect(Object.keys(synced())).toHaveLength(2);
});

describe("names", () => {
  test("a source's prefix is in each name, and in the skill's header", async () => {
    const { sync, synced } = withLibrary({
      "cuecard.yaml": "sources:\n  acme: { path: acme }\n",
      "acme/fix.md": "Fix",
      "acme/skills/pdf/SKILL.md": skill("pdf"),
    });
    await sync();
    expect(synced()).toEqual({
      ".claude/commands/acme.fix.md": "Fix",
      ".claude/skills/acme-pdf/SKILL.md": skill("pdf").replace("name: pdf", 'name: "acme-pdf"'),
    });
  });

  test("each is valid on Windows, and differs from the rest in more than case", async () => {
    const names = ["con", "Nul.v2", "fix", "Fix", "what?", "what", "概要", "要約", "é".repeat(120)];
    const { sync, synced } = withLibrary({
      ...Object.fromEntries(names.map((name) => [`commands/${name}.md`, `Text of ${name}`])),
      "skills/odd/SKILL.md": skill("odd"),
      "skills/odd/aux.md": "",
    });
    const { code, stdout } = await sync("--for", "claude,codex");
    expect(code).toBe(0);
    expect(stdout).toMatch(/'aux.md' is not a file name that every system takes:\n +odd\n/);
    const places = Object.keys(synced()).map((path) => path.split("/").slice(0, 3).join("/").toLowerCase());
    expect(new Set(places).size).toBe(2 * names.length);
    for (const place of places) expect(place).not.toMatch(/[?:]|\/(con|nul)(\.|$)/);
    expect(synced()[".claude/commands/what.md"]).toBe("Text of what");
    expect(synced()[".claude/commands/概要.md"]).toBe("Text of 概要");
  });
});

describe("folders", () => {
  const foldersOf = (files) =>
    [...new Set(Object.keys(files).map((path) => path.replace(/(\/(fix|pdf))[./].*/, "$1")))].sort();
  const TWO = { "commands/fix.md": "Fix", "skills/pdf/SKILL.md": skill("pdf") };

  test.each([
    ["codex", ".agents/skills/fix .agents/skills/pdf"],
    ["copilot", ".copilot/skills/fix .copilot/skills/pdf"],
    ["claude,opencode", ".claude/commands/fix .claude/skills/pdf .config/opencode/commands/fix"],
    ["codex,gemini", ".agents/skills/pdf .codex/skills/fix .gemini/commands/fix"],
  ])("for %s, each host finds each item once", async (hosts, expected) => {
    const { sync, synced } = withLibrary(TWO);
    await sync("--for", hosts);
    expect(foldersOf(synced())).toEqual(expected.split(" "));
  });

  test("a host that is added later moves what it would see twice", async () => {
    const { sync, synced } = withLibrary(TWO);
    await sync("--for", "opencode");
    await sync("--for", "claude");
    expect(foldersOf(synced())).toEqual([
      ".claude/commands/fix",
      ".claude/skills/pdf",
      ".config/opencode/commands/fix",
    ]);
  });

  test("by default it writes for the hosts that are on the machine, where their variables say", async () => {
    const { run, synced, write, at } = withLibrary(TWO);
    expect((await run(["sync", "lib"], { PATH: "" })).stderr).toContain("Found no host");
    write("bin/claude", "");
    mkdirSync(at("home/.gemini"));
    await run(["sync", "lib"], { PATH: at("bin"), CLAUDE_CONFIG_DIR: at("moved") });
    expect(foldersOf(synced())).toEqual([".gemini/commands/fix", ".gemini/skills/pdf"]);
    expect(foldersOf(filesIn(at("moved")))).toEqual(["commands/fix", "skills/pdf"]);
  });

  test("a host's folder that is a link to another's is written once", async () => {
    const { sync, at } = withLibrary(TWO, { "home/.agents/skills/.keep": "", "home/.claude/.keep": "" });
    symlinkSync("../.agents/skills", at("home/.claude/skills"));
    expect(await sync("--for", "claude,codex")).toMatchObject({ code: 0, stdout: expect.not.stringContaining("Left") });
    expect(Object.keys(filesIn(at("home/.agents/skills"))).sort()).toEqual([".keep", "pdf/SKILL.md"]);
  });

  test("--scope project writes into the current folder, with a record that names nothing of the machine", async () => {
    const { sync, synced, cwd, at } = withLibrary(TWO);
    await sync("--scope", "project", "--for", "cursor,vscode");
    expect(synced()).toEqual({});
    for (const path of [".cursor/commands/fix.md", ".github/skills/fix/SKILL.md"])
      expect(existsSync(at(path))).toBe(true);
    expect(readFileSync(at(".cuecard/sync.json"), "utf8")).not.toContain(cwd);
  });

  test("it does not write into the library itself, or for a host that it does not know", async () => {
    const { run, sync } = withLibrary(TWO);
    expect((await run(["sync", ".", "--scope", "project", "--for", "gemini"])).stderr).toContain("inside the library");
    expect(await sync("--for", "claud")).toMatchObject({ code: 2, stderr: expect.stringContaining("claude") });
  });
});
