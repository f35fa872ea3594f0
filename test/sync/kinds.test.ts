// Plugins, optional sources, and the kinds that some hosts keep in a file of the user's.

import { chmodSync, lstatSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { describe, expect, test } from "vitest";
import { filesIn, inProject, listed, skill, withLibrary } from "./support.js";

const hooks = (command) => JSON.stringify({ hooks: { SessionStart: [{ hooks: [{ type: "command", command }] }] } });
const servers = (command, name = "docs") => JSON.stringify({ mcpServers: { [name]: { command } } });
const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));

const KIT = {
  ".claude-plugin/plugin.json": '{ "name": "kit" }',
  "commands/go.md": "Start kit:scout",
  "agents/scout.md": "---\nname: scout\ndescription: Looks\n---\nLook around.",
  "hooks/hooks.json": hooks("${CLAUDE_PLUGIN_ROOT}/start.sh"),
  "skills/lint/SKILL.md": skill("lint"),
  "start.sh": "#!/bin/sh\n",
  "pay.txt": "Pay",
};

test("a plugin arrives from a server as one folder, less the files that the caller may not see", async () => {
  const manifest = "sources:\n  kit:\n    path: kit\n    public: true\n    allow: [hooks]\n";
  const { run, serveHttp, synced, write, at } = withLibrary({
    "cuecard.yaml": `${manifest}    restrict: { pay.txt: { roles: [hr] } }\n`,
    ...under("kit", KIT),
  });
  const { url } = await serveHttp(["lib"]);
  const sync = (...flags) => run(["sync", url, "--for", "claude", ...flags]);
  const { stdout } = await sync();
  expect(listed(stdout, "New, and can run")).toEqual(["kit"]);
  expect(stdout).toContain("1 prompt, 1 skill, 1 subagent and 1 hook file");
  const { "pay.txt": _, ...open } = KIT;
  expect(synced()).toEqual(under(".claude/skills/kit", open));

  write("home/.claude/skills/kit/notes.md", "Mine");
  rmSync(at("lib/kit/commands"), { recursive: true });
  await expect.poll(async () => listed((await sync()).stdout, "Changed")).toEqual(["kit"]);
  const { "commands/go.md": __, ...left } = open;
  expect(synced()).toEqual(under(".claude/skills/kit", { ...left, "notes.md": "Mine" }));
});

test("a plugin keeps a file that an error withholds", async () => {
  const { sync, synced, write } = withLibrary(KIT);
  await sync();
  const before = synced();
  write("lib/agents/scout.md", "---\nroles: [a\n---\nLook.");
  expect((await sync()).code).toBe(1);
  expect(synced()).toEqual(before);
});

test("an optional source is offered, and comes from --with until --without", async () => {
  const { sync, synced } = withLibrary({
    "cuecard.yaml": "sources:\n  team: { path: team }\n  extras: { path: extras, optional: true }\n",
    "team/fix.md": "Fix",
    "extras/poem.md": "Poem",
  });
  expect(listed((await sync()).stdout, "Optional")).toEqual(["extras"]);
  expect(await sync("--with", "extra")).toMatchObject({ code: 1, stderr: expect.stringContaining("'extras'") });
  expect(Object.values(synced())).toEqual(["Fix"]);
  await sync("--with", "extras");
  expect((await sync()).stdout).toBe("Up to date: 2 prompts and 0 skills in Claude Code.\n");
  await sync("--without", "extras");
  expect(Object.values(synced())).toEqual(["Fix"]);
});

test("a command in a subfolder takes its folder with it, and goes through no link", async () => {
  const { sync, synced, at } = withLibrary({ "commands/db/seed.md": "Seed" }, { "outside/.keep": "" });
  await sync();
  expect(synced()).toEqual({ ".claude/commands/db/seed.md": "Seed" });
  await sync("--remove");
  symlinkSync(at("outside"), at("home/.claude/commands/db"));
  expect(listed((await sync()).stdout, "Left")).toEqual(["~/.claude/commands/db/seed.md"]);
  expect(filesIn(at("outside"))).toEqual({ ".keep": "" });
});

describe("in the user's own files", () => {
  const LIBRARY = {
    "rules/brief.md": "Be brief.",
    "ext/gemini-extension.json": '{ "name": "ext", "version": "1.0.0" }',
    "ext/hooks/hooks.json": hooks("true"),
    ".mcp.json": servers("docs-1"),
  };
  const MINE = {
    "AGENTS.md": "\uFEFF# Mine\r\nNo last line end",
    ".gemini/settings.json": '{"hooks":{"SessionStart":[{"own":1.50}]}}',
    ".codex/config.toml": 'model = "x" # Mine\n',
    ".mcp.json": '{\n\t// Mine\n\t"mcpServers": { },\n}\n',
  };

  function inOwnProject(mine = MINE) {
    const computer = withLibrary(LIBRARY, mine);
    const sync = (...flags) => computer.sync("--scope", "project", "--for", "claude,codex,gemini", ...flags);
    return { ...computer, sync, read: (path) => readFileSync(computer.at(path), "utf8") };
  }

  test.each([
    ["that are there", MINE],
    ["that sync has to make", {}],
  ])("parts are added, changed and removed, in files %s", async (_, mine) => {
    const { sync, read, write, cwd } = inOwnProject(mine);
    expect(listed((await sync("--check")).stdout, "New, and can run")).toHaveLength(2);
    expect(inProject(cwd)).toEqual(mine);
    await sync();
    expect(read("AGENTS.md").startsWith(mine["AGENTS.md"] ?? "")).toBe(true);
    expect(read("AGENTS.md")).toContain("Be brief.");
    expect(JSON.parse(read(".gemini/settings.json")).hooks.SessionStart.at(-1).hooks[0].command).toBe("true");
    expect(await sync("--check")).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Up to date:/m) });

    write("lib/rules/brief.md", "Be kind.");
    write("lib/ext/hooks/hooks.json", hooks("false"));
    write("lib/.mcp.json", servers("docs-2"));
    await sync();
    expect(Object.values(inProject(cwd)).join()).not.toMatch(/Be brief|"true"|docs-1/);
    expect(parseJsonc(read(".mcp.json")).mcpServers.docs.command).toBe("docs-2");
    expect(parseToml(read(".codex/config.toml")).mcp_servers.docs.command).toBe("docs-2");

    await sync("--remove");
    expect(inProject(cwd)).toEqual(mine);
  });

  test("a file that does not parse, or has that name already, is left alone and named", async () => {
    const mine = {
      "AGENTS.md": Buffer.from("\uFEFFMine", "utf16le").toString("latin1"),
      ".gemini/settings.json": '{ "hooks": ',
      ".codex/config.toml": "model =",
      ".mcp.json": servers("own"),
    };
    const { sync, cwd } = inOwnProject(mine);
    const { stdout } = await sync();
    const reasons = ["not UTF-8", "not valid JSON", "not valid TOML", "'mcpServers.docs' of its own"];
    expect(reasons.flatMap((reason) => listed(stdout, `Left .*${reason}`))).toEqual(Object.keys(mine));
    await sync("--remove");
    expect(inProject(cwd)).toEqual(mine);
  });

  test("an edited part stays, a deleted one returns, and one that the user had is never removed", async () => {
    const { sync, read, write } = inOwnProject({ ".gemini/settings.json": hooks("true") });
    await sync();
    const edited = read("AGENTS.md").replace("brief", "long");
    write("AGENTS.md", edited);
    write(".mcp.json", "{}");
    write("lib/rules/brief.md", "Be kind.");
    expect(listed((await sync()).stdout, "Left .*edited")).toEqual(["AGENTS.md"]);
    expect(read(".mcp.json")).toContain("docs-1");
    expect((await sync("--check")).code).toBe(1);
    await sync("--remove");
    expect([read("AGENTS.md"), read(".gemini/settings.json")]).toEqual([edited, hooks("true")]);
  });

  test("two targets share a file, and the last to go leaves the original", async () => {
    const { sync, run, write, cwd } = inOwnProject();
    write("home/other/.mcp.json", servers("wiki", "wiki"));
    write("home/other/rules/kind.md", "Be kind.");
    const other = ["sync", "home/other", "--scope", "project", "--for", "claude,codex,gemini"];
    await sync();
    await run(other);
    await sync("--remove");
    const texts = Object.values(inProject(cwd)).join();
    expect(new Set(texts.match(/Be \w+|docs-1/g))).toEqual(new Set(["Be kind"]));
    await run([...other, "--remove"]);
    expect(inProject(cwd)).toEqual(MINE);
  });

  test("no part is removed while an error withholds its file", async () => {
    const { sync, write, cwd } = inOwnProject();
    await sync();
    const before = inProject(cwd);
    write("lib/rules/brief.md", "---\nroles: [a\n---\nBe brief.");
    write("lib/.mcp.json", "{");
    expect((await sync()).code).toBe(1);
    expect(inProject(cwd)).toEqual(before);
  });

  test("a link and a mode are kept, but a project's link cannot lead outside it", async () => {
    const { sync, read, at } = inOwnProject({ "CLAUDE.md": "Mine\n" });
    const outside = withLibrary({}, { "mcp.json": "{}" });
    chmodSync(at("CLAUDE.md"), 0o660);
    symlinkSync("CLAUDE.md", at("AGENTS.md"));
    symlinkSync(outside.at("mcp.json"), at(".mcp.json"));
    expect(listed((await sync()).stdout, "Failed.*outside the project")).toEqual([".mcp.json"]);
    expect(read(".mcp.json")).toBe("{}");
    expect(read("CLAUDE.md")).toContain("Be brief.");
    expect([lstatSync(at("AGENTS.md")).isSymbolicLink(), statSync(at("CLAUDE.md")).mode & 0o777]).toEqual([
      true,
      0o660,
    ]);
  });
});
