// What is the user's stays the user's.

import { mkdirSync, readFileSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { digestOf, filesIn, listed, skill, withLibrary } from "./support.js";

const LIBRARY = { "commands/fix.md": "Fix one", "skills/pdf/SKILL.md": skill("pdf"), "skills/pdf/forms/a.md": "A" };
const BOTH = ["~/.claude/commands/fix.md", "~/.claude/skills/pdf"];

test("a file that sync did not write is never replaced or removed", async () => {
  const mine = { "home/.claude/commands/fix.md": "Fix own", "home/.claude/skills/pdf/SKILL.md": "Mine" };
  const { sync, synced } = withLibrary(LIBRARY, mine);
  const before = synced();
  const { code, stdout } = await sync();
  expect(code).toBe(0);
  expect(listed(stdout, "Left as it is, because sync did not write it")).toEqual(BOTH);
  await sync("--remove");
  expect(synced()).toEqual(before);
});

test("an item takes no name that the host already has in another folder", async () => {
  const mine = { "home/.claude/commands/pdf.md": "Mine", "home/.claude/skills/fix/SKILL.md": skill("fix") };
  const { sync, synced } = withLibrary(LIBRARY, mine);
  expect((await sync()).stdout).toContain("because you have one of that name in .claude/commands");
  expect(Object.keys(synced()).sort()).toEqual([".claude/commands/pdf.md", ".claude/skills/fix/SKILL.md"]);
});

test("an edit is kept through a change and a withdrawal, until the file is deleted", async () => {
  const { sync, synced, write, at } = withLibrary(LIBRARY);
  await sync();
  write("home/.claude/commands/fix.md", "Fix own");
  write("home/.claude/skills/pdf/forms/a.md", "Longer");
  // File times move in steps, so an edit can seem as old as the record.
  const now = new Date();
  for (const path of [".claude/commands/fix.md", ".cuecard/sync.json"]) utimesSync(at(`home/${path}`), now, now);
  const edited = synced();
  expect(listed((await sync()).stdout, "Left as it is, because it was edited")).toEqual(BOTH);
  expect((await sync("--check")).code).toBe(0);

  // Neither its size nor its time gives this edit away.
  utimesSync(at("home/.claude/commands/fix.md"), 0, 0);
  write("lib/commands/fix.md", "Fix two");
  rmSync(at("lib/skills"), { recursive: true });
  const { stdout } = await sync();
  expect(listed(stdout, "Left .* edited .*, though the library differs")).toEqual([BOTH[0]]);
  expect((await sync("--check")).code).toBe(1);
  expect(listed(stdout, "Left .*, though you no longer get it")).toEqual([BOTH[1]]);
  expect(stdout).toContain("Up to date, but for 2 items left alone");
  expect(synced()).toEqual(edited);

  rmSync(at("home/.claude/commands/fix.md"));
  await sync();
  expect(synced()).toEqual({ ...edited, ".claude/commands/fix.md": "Fix two" });
});

test("an edit that reaches the library is sync's again", async () => {
  const { sync, synced, write } = withLibrary(LIBRARY);
  await sync();
  for (const folder of ["home/.claude", "lib"]) write(`${folder}/commands/fix.md`, "Better");
  expect((await sync()).stdout).not.toContain("Left");
  await sync("--remove");
  expect(synced()).toEqual({});
});

test("what the user adds to a skill's folder outlasts the skill's changes and its removal", async () => {
  const { sync, synced, write, at } = withLibrary(LIBRARY);
  await sync();
  const mine = { ".claude/skills/pdf/forms/mine.md": "Mine", ".claude/skills/pdf/cache/deep/x": "X" };
  for (const [path, text] of Object.entries(mine)) write(`home/${path}`, text);
  rmSync(at("lib/skills/pdf/forms"), { recursive: true });
  write("lib/skills/pdf/cache/new.md", "New");
  await sync();
  const common = { ...mine, ".claude/commands/fix.md": "Fix one", ".claude/skills/pdf/SKILL.md": skill("pdf") };
  expect(synced()).toEqual({ ...common, ".claude/skills/pdf/cache/new.md": "New" });

  write("lib/skills/pdf/forms/MINE.md", "Theirs");
  expect(listed((await sync()).stdout, "Left as it is, because a file .* is in the way")).toEqual([BOTH[1]]);
  await sync("--remove");
  expect(synced()).toEqual(mine);
});

test("no link at an item's place is followed", async () => {
  const { sync, write, at } = withLibrary(LIBRARY, { "outside/a.md": "A" });
  mkdirSync(at("home/.claude/commands"), { recursive: true });
  symlinkSync(at("outside/missing.md"), at("home/.claude/commands/fix.md"));
  await sync();
  rmSync(at("home/.claude/skills/pdf/forms"), { recursive: true });
  symlinkSync(at("outside"), at("home/.claude/skills/pdf/forms"));
  write("lib/skills/pdf/forms/a.md", "B");
  expect((await sync()).stdout.match(/~\S+/g)).toEqual(expect.arrayContaining(BOTH));
  await sync("--remove");
  expect(filesIn(at("outside"))).toEqual({ "a.md": "A" });
});

test("a project's links and record cannot lead outside it", async () => {
  const { run, write, at } = withLibrary(LIBRARY, { "home/secret": "S" });
  const outside = withLibrary();
  const sync = () => run(["sync", "lib", "--for", "claude", "--scope", "project"]);
  for (const name of [".claude", ".cuecard"]) {
    rmSync(at(name), { recursive: true, force: true });
    symlinkSync(outside.home, at(name));
    expect(await sync()).toMatchObject({ code: 1, stderr: expect.stringContaining("outside the project") });
    rmSync(at(name));
  }
  expect(filesIn(outside.home)).toEqual({ ".keep": "" });

  const fileAt = (path) => [{ path, digest: digestOf("S"), size: 1 }];
  for (const entry of [
    { folder: ".claude/skills", place: "x", files: fileAt("x/../../../home/secret") },
    { folder: "home", place: "secret", files: fileAt("secret") },
  ]) {
    const targets = { lib: { hosts: ["claude"], entries: [{ id: "x", name: "x", ...entry }] } };
    write(".cuecard/sync.json", JSON.stringify({ version: 1, targets }));
    await sync();
    expect(readFileSync(at("home/secret"), "utf8")).toBe("S");
  }
});

test("two targets keep to their own files", async () => {
  const { run, sync, synced } = withLibrary(
    { "fix.md": "First" },
    { "other/fix.md": "Second", "other/plan.md": "Plan" },
  );
  await sync();
  expect((await run(["sync", "other", "--for", "claude"])).stdout).toMatch(/because sync wrote it for \S+lib,/);
  await sync("--remove");
  expect(synced()).toEqual({ ".claude/commands/plan.md": "Plan" });
  expect((await sync("--remove")).stdout).toMatch(/nothing to remove. Sync has written files for \S+other\./);
});

test("a record of format 1 opens, and a newer or damaged one stops the run", async () => {
  const { sync, synced, write, at } = withLibrary({ "fix.md": "Fix" }, { "home/.claude/commands/old.md": "Old" });
  const files = [{ path: "old.md", digest: digestOf("Old"), size: 3 }];
  const entry = {
    folder: ".claude/commands",
    place: "old.md",
    id: "old.md",
    kind: "prompt",
    name: "old",
    inputs: "",
    files,
  };
  const targets = { [at("lib")]: { protocol: "cuecard/sync", hosts: ["claude"], entries: [entry] } };
  for (const [record, message] of [
    [JSON.stringify({ version: 3, targets }), "newer Cuecard"],
    ["{", "damaged"],
  ]) {
    write("home/.cuecard/sync.json", record);
    expect(await sync()).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
    expect(readFileSync(at("home/.cuecard/sync.json"), "utf8")).toBe(record);
  }
  write("home/.cuecard/sync.json", JSON.stringify({ version: 1, targets }));
  await sync();
  expect(synced()).toEqual({ ".claude/commands/fix.md": "Fix" });
});

test("a folder that cannot be written does not stop the others", async () => {
  const { sync, synced } = withLibrary({ "fix.md": "Fix" }, { "home/.gemini": "A file" });
  const { code, stdout } = await sync("--for", "claude,gemini");
  expect(code).toBe(1);
  expect(listed(stdout, "Failed")).toEqual(["~/.gemini/commands/fix.toml"]);
  expect(synced()).toEqual({ ".claude/commands/fix.md": "Fix", ".gemini": "A file" });
});
