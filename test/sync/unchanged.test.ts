// A large folder is not read again while it is as it was.

import { execFileSync } from "node:child_process";
import { readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { listed, skill, withLibrary } from "./support.js";

test("a run sees every change: of a rule, the caller, git's index, the library's files and its own", async () => {
  const many = Array.from({ length: 500 }, (_, index) => [`skills/pdf/${index}.txt`, ""]);
  const { runApart, synced, write, at } = withLibrary({
    ...Object.fromEntries(many),
    "skills/pdf/SKILL.md": skill("pdf"),
    "skills/pdf/.env.example": "KEY=",
    "commands/pay.md": "---\nroles: [hr]\n---\nPay",
  });
  // No reading is kept of files that were written a moment ago, which the start of a process outlasts.
  const sync = (...flags) => runApart(["sync", "lib", "--for", "claude", ...flags]);
  const git = (...args) => execFileSync("git", args, { cwd: at("lib") });
  git("init", "-q");
  const changes = async (roles) => (await sync("--roles", roles)).stdout.match(/^(Added|Changed|Removed) \d+\n.*/gm);
  const reading = () => statSync(at(`home/.cache/cuecard/readings/${readdirSync(at("home/.cache/cuecard/readings"))}`));

  await changes("hr");
  const first = reading();
  expect(await changes("hr")).toBeNull();
  expect([reading().ino, first.mode & 0o777]).toEqual([first.ino, 0o600]);

  rmSync(at("home/.claude/commands/pay.md"));
  expect(await changes("hr")).toEqual(["Changed 1\n  pay"]);

  // Neither its size nor its time gives this edit away.
  const { atime, mtime } = statSync(at("lib/commands/pay.md"));
  write("lib/commands/pay.md", "---\nroles: [it]\n---\nPay");
  utimesSync(at("lib/commands/pay.md"), atime, mtime);
  expect(await changes("hr")).toEqual(["Removed 1\n  pay"]);
  expect(await changes("it")).toEqual(["Added 1\n  pay"]);

  git("add", "skills/pdf/.env.example");
  expect(await changes("it")).toEqual(["Changed 1\n  pdf"]);
  write("lib/commands/fix.md", "Fix");
  expect(await changes("it")).toEqual(["Added 1\n  fix"]);

  expect(listed((await sync("--remove")).stdout, "Removed 3")).toEqual(["fix", "pay", "pdf"]);
  expect([synced(), readdirSync(at("home/.cache/cuecard/readings"))]).toEqual([{}, []]);
});
