// For any tree and any edits, every file that `sync` and `export` write comes from paths whose rules the caller passes.

import { expect, test } from "vitest";
import { machine } from "../client/support.js";
import { folderWith } from "../files/support.js";
import { filesIn } from "../sync/support.js";
import { leaksAmong } from "./oracle.js";
import { CALLERS, edited, firstTree, marksIn, sampleRuns, writeTree } from "./trees.js";

const HOSTS = ["claude", "codex", "copilot", "gemini", "opencode", "cursor", "vscode"];
const EXPORTED = HOSTS.slice(0, 4);
const [NOBODY] = CALLERS;

const asFlags = ({ userId, roles, permissions = [] }) =>
  Object.entries({ user: [userId], roles, permissions }).flatMap(([flag, values]) =>
    values.length > 0 ? [`--${flag}`, values.join()] : [],
  );

test("through sync, in a home and in a project, and through export", async () => {
  const delivered = new Set();
  for (const [run, steps] of sampleRuns(3, 3).entries()) {
    const library = folderWith({});
    const caller = CALLERS[(run + 1) % CALLERS.length];
    const doors = [
      { args: ["sync", library, "--for", HOSTS.join()], audience: caller },
      // Whoever syncs a project, anybody may read it.
      { args: ["sync", library, "--for", HOSTS.join(), "--scope", "project"], audience: NOBODY },
      { args: ["export", library, "out", "--for", EXPORTED[run % EXPORTED.length]], audience: caller },
    ].map((door) => ({ ...door, computer: machine(), marks: [] }));

    let [tree, lastGood] = [undefined, firstTree()];
    for (const { edits } of [{ edits: [] }, ...steps]) {
      const next = edited(tree ?? lastGood, edits, lastGood);
      writeTree(library, next, tree);
      tree = next;
      for (const door of doors) {
        const { args, audience, computer, marks: earlier } = door;
        const { code } = await computer.run([...args, ...asFlags(caller)]);
        if (code === 0) lastGood = tree;
        door.marks = marksIn(Object.values(filesIn(computer.cwd)).join());
        // While the library has an error, what was written before stays.
        const written = code === 0 ? door.marks : door.marks.filter((mark) => !earlier.includes(mark));
        expect(leaksAmong(written, tree, audience, false), JSON.stringify({ args, caller, tree })).toEqual([]);
        for (const mark of written) delivered.add(`${args[0]} ${mark.split("@")[0]}`);
      }
    }
  }
  const kinds = ["open/a.md", "open/agents/critic.md", "open/rules/go.md", "kit/hooks/hooks.json", "sec/t.md"];
  expect([...delivered]).toEqual(expect.arrayContaining(kinds.flatMap((path) => [`sync ${path}`, `export ${path}`])));
}, 600_000);
