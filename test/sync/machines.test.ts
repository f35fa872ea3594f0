// Folders as they are on people's machines: checked out by git, moved, shared, linked, mounted and locked.

import { spawn, spawnSync } from "node:child_process";
import {
  chmodSync,
  cpSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { watch } from "../cli/run.js";
import { machine } from "../client/support.js";
import { ROOT } from "../support/typescript.js";
import { filesIn, inProject, listed, skill, withLibrary } from "./support.js";

const LIBRARY = {
  "commands/fix.md": "Fix\none\n",
  "skills/pdf/SKILL.md": skill("pdf"),
  "skills/pdf/forms/a.md": "A\r\nB\n",
};
const SYNC = [process.execPath, join(ROOT, "dist/cli.js"), "sync", "lib", "--for", "claude"];
const hasNamespaces = spawnSync("unshare", ["-rm", "true"]).status === 0;
const runIn = ({ cwd, home }, [program, ...args]) =>
  watch(spawn(program, args, { cwd, env: { PATH: process.env.PATH, HOME: home } })).ended;

/** Two changes, so that the skill's folder is replaced. */
function changeSkill(write) {
  write("lib/skills/pdf/SKILL.md", skill("pdf", "New"));
  write("lib/skills/pdf/forms/a.md", "New");
}

test.each(["\r\n", "\n"])("line ends that a checkout has made %j are no edit", async (lineEnd) => {
  const { sync, write, cwd } = withLibrary(LIBRARY);
  const syncProject = (...flags) => sync("--scope", "project", ...flags);
  await syncProject();
  for (const [path, text] of Object.entries(inProject(cwd))) write(path, text.replace(/\r?\n/g, lineEnd));
  expect(await syncProject("--check")).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Up to date:/) });
  write("lib/commands/fix.md", "Fix two");
  expect(listed((await syncProject()).stdout, "Changed")).toEqual(["fix"]);
  await syncProject("--remove");
  expect(inProject(cwd)).toEqual({});
});

test("a library that has moved is the same target", async () => {
  const { sync, run, synced, write, at } = withLibrary({ ...LIBRARY, "commands/old.md": "Old" });
  await sync();
  renameSync(at("lib"), at("moved"));
  write("moved/commands/fix.md", "Fix two");
  rmSync(at("moved/commands/old.md"));
  const { stdout } = await run(["sync", "moved", "--for", "claude"]);
  expect(stdout).toMatch(/^Changed 1\n +fix\n\nRemoved 1\n +old\n\nSynced:/);
  await run(["sync", "moved", "--remove"]);
  expect(synced()).toEqual({});
});

test("identical files are taken over, from another target or from a record that is lost", async () => {
  const { sync, run, synced, write, at } = withLibrary(LIBRARY);
  await sync();
  cpSync(at("lib"), at("copy"), { recursive: true });
  const syncCopy = () => run(["sync", "copy", "--for", "claude"]);
  expect((await syncCopy()).stdout).toMatch(/^Up to date:/);
  await sync("--remove");
  expect(Object.keys(synced())).toHaveLength(3);

  rmSync(at("home/.cuecard"), { recursive: true });
  expect((await syncCopy()).stdout).toMatch(/^Up to date:/);
  write("copy/commands/fix.md", "Fix two");
  await syncCopy();
  expect(synced()[".claude/commands/fix.md"]).toBe("Fix two");
});

test("modes that the user has set, and a record that is a link, are kept", async () => {
  const { sync, write, at } = withLibrary(LIBRARY, { "dotfiles/.keep": "", "home/.cuecard/.keep": "" });
  symlinkSync(at("dotfiles/sync.json"), at("home/.cuecard/sync.json"));
  await sync();
  const modes = { "skills/pdf": 0o700, "skills/pdf/forms": 0o750, "commands/fix.md": 0o600 };
  for (const [path, mode] of Object.entries(modes)) chmodSync(at(`home/.claude/${path}`), mode);
  changeSkill(write);
  write("lib/commands/fix.md", "Fix two");
  expect(listed((await sync()).stdout, "Changed")).toEqual(["fix", "pdf"]);
  for (const [path, mode] of Object.entries(modes))
    expect(statSync(at(`home/.claude/${path}`)).mode & 0o777).toBe(mode);
  expect(readFileSync(at("dotfiles/sync.json"), "utf8")).toContain("fix.md");

  write("home/.claude/skills/pdf/notes.md", "Mine");
  await sync("--remove");
  expect(statSync(at("home/.claude/skills/pdf")).mode & 0o777).toBe(0o700);
  expect(lstatSync(at("home/.cuecard/sync.json")).isSymbolicLink()).toBe(true);
});

test("a run that lacks CLAUDE_CONFIG_DIR names what it cannot update there, and removes what is withdrawn", async () => {
  const { run, sync, at } = withLibrary(LIBRARY);
  await run(["sync", "lib", "--for", "claude"], { CLAUDE_CONFIG_DIR: at("work") });
  rmSync(at("lib/skills"), { recursive: true });
  expect(listed((await sync()).stdout, "Left .*CLAUDE_CONFIG_DIR")).toEqual([at("work/commands/fix.md")]);
  expect(Object.keys(filesIn(at("work")))).toEqual(["commands/fix.md"]);
  await sync("--remove");
  expect(filesIn(at("work"))).toEqual({});
});

test.runIf(hasNamespaces)("a skill with a folder that cannot be moved fails alone, and stays whole", async () => {
  const computer = withLibrary(LIBRARY);
  const { sync, synced, write, at } = computer;
  await sync();
  for (const path of ["a-notes.md", "cache/x", "z-notes.md"]) write(`home/.claude/skills/pdf/${path}`, "Mine");
  chmodSync(at("home/.claude/skills/pdf/cache"), 0o555);
  const before = synced();
  changeSkill(write);
  write("lib/commands/fix.md", "Fix two");
  // In a namespace of its own, not even root may pass over a mode.
  for (const [flags, fix] of [
    [[], "Fix two"],
    [["--remove"], undefined],
  ]) {
    const { code, stdout } = await runIn(computer, ["unshare", "-U", ...SYNC, ...flags]);
    expect({ code, failed: listed(stdout, "Failed") }).toEqual({ code: 1, failed: ["~/.claude/skills/pdf"] });
    expect(synced()).toEqual({ ...before, ".claude/commands/fix.md": fix });
  }
  chmodSync(at("home/.claude/skills/pdf/cache"), 0o755);
});

test.runIf(hasNamespaces)("a host's folder may be a mount", async () => {
  const computer = withLibrary(LIBRARY);
  const { write, at } = computer;
  for (const path of ["volume", "home/.claude/skills"]) mkdirSync(at(path), { recursive: true });
  const mounted = ["unshare", "-rm", "sh", "-c", 'mount --bind volume home/.claude/skills && exec "$@"', "sh", ...SYNC];
  expect((await runIn(computer, mounted)).code).toBe(0);
  changeSkill(write);
  expect((await runIn(computer, mounted)).code).toBe(0);
  expect(filesIn(at("volume"))).toEqual({ "pdf/SKILL.md": skill("pdf", "New"), "pdf/forms/a.md": "New" });
});

test("on Windows, a rename that a scanner holds up is tried again", async () => {
  const scanner = `
    const fs = require("node:fs");
    const [rename, held] = [fs.renameSync, new Set()];
    fs.renameSync = (from, to) => {
      if (held.has(from)) return rename(from, to);
      held.add(from);
      throw Object.assign(new Error("EPERM: operation not permitted, rename"), { code: "EPERM" });
    };
    Object.defineProperty(process, "platform", { value: "win32" });`;
  const { run, synced, at } = withLibrary(LIBRARY, { "scanner.cjs": scanner });
  const { code } = await run(["sync", "lib", "--for", "claude"], { NODE_OPTIONS: `--require ${at("scanner.cjs")}` });
  expect({ code, files: Object.keys(synced()).length }).toEqual({ code: 0, files: 3 });
});

// The fixture is a project after `cuecard sync lib --scope project --for claude,vscode`.
test.each(["updated", "removed"])("what 0.1.0 synced is %s, and nothing of it is left over", async (fate) => {
  const earlier = JSON.parse(readFileSync(join(ROOT, "test/fixtures/synced-by-0.1.0.json"), "utf8"));
  const library = Object.fromEntries(Object.entries(earlier).filter(([path]) => path.startsWith("lib/")));
  const [old, fresh] = [machine(earlier), machine(library)];
  const sync = ["sync", "lib", "--scope", "project"];
  if (fate === "updated") await fresh.run([...sync, "--for", "claude,vscode"]);
  const { code, stdout } = await old.run(fate === "updated" ? sync : [...sync, "--remove"]);
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.not.stringContaining("Left") });
  expect(inProject(old.cwd)).toEqual(inProject(fresh.cwd));
});
