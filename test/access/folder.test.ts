// For any tree and any edits, what a caller gets lies under paths whose rules they pass.

import { loadPrompts } from "cuecard/files";
import { expect, test } from "vitest";
import { folderWith } from "../files/support.js";
import { fewOrAll } from "../support/seeds.js";
import { marksForAll, serverFor } from "./doors.js";
import { leaksAmong, mayHave, withPeople } from "./oracle.js";
import {
  CALLERS,
  edited,
  firstTree,
  headerText,
  RUNS_AGAINST_REUSE,
  sampleRuns,
  type Tree,
  writeTree,
} from "./trees.js";

/** These are items wherever they are served, so a library with no error gives each to all who may have it. */
const ITEMS = /^(?:open\/(?:[ab]|sub\/c|agents\/critic|rules\/go|skills\/pdf\/SKILL)|sec\/t|kit\/commands\/ship)\.md$/;

/** What a new server gives each caller, once that has been held to the oracle. */
async function checkNewServer(folder: string, tree: Tree, hasSignIn: boolean) {
  const server = serverFor(hasSignIn);
  const problems = await loadPrompts(server, folder).then(
    ({ report }) => report.problems,
    () => [{ severity: "error" }],
  );
  const isClean = problems.every(({ severity }) => severity !== "error");
  const got = await marksForAll(server);
  await server.close();
  for (const [index, caller] of CALLERS.entries()) {
    const context = JSON.stringify({ caller, hasSignIn, tree });
    expect(leaksAmong(got[index], tree, caller, hasSignIn), context).toEqual([]);
    const owed = Object.keys(tree.files).filter(
      (path) =>
        isClean && tree.manifest && ITEMS.test(path) && mayHave(tree, path, withPeople(caller, tree), hasSignIn),
    );
    expect(
      got[index].map((mark) => mark.split("@")[0]),
      context,
    ).toEqual(expect.arrayContaining(owed));
  }
  return { got, isClean };
}

test("on a new server", async () => {
  let clean = 0;
  for (const [run, steps] of sampleRuns(fewOrAll(5, 14), 12).entries()) {
    const folder = folderWith({});
    let [tree, lastGood] = [undefined, firstTree()];
    for (const { edits } of steps) {
      const next = edited(tree ?? lastGood, edits, lastGood);
      writeTree(folder, next, tree);
      tree = next;
      if (!(await checkNewServer(folder, tree, run % 3 > 0)).isClean) continue;
      lastGood = tree;
      clean++;
    }
  }
  expect(clean).toBeGreaterThan(20);
});

test("on a running server, which agrees with a new one", async () => {
  const follow = async (steps, run: number) => {
    const [folder, hasSignIn] = [folderWith({}), run % 3 > 0];
    let [tree, lastGood] = [firstTree(), firstTree()];
    writeTree(folder, tree);
    const server = serverFor(hasSignIn);
    await loadPrompts(server, folder, { watch: true });
    /** By the mark of each text so far. */
    const headers = new Map<string, string>();
    for (const { edits } of steps) {
      const next = edited(tree, edits, lastGood);
      for (const [path, file] of [tree, next].flatMap(({ files }) => Object.entries(files))) {
        headers.set(`${path}@${file.version}`, headerText(file));
      }
      writeTree(folder, next, tree);
      tree = next;
      const { got, isClean } = await checkNewServer(folder, tree, hasSignIn);
      if (isClean) lastGood = tree;
      // Only a broken file's last good text, with the files in it, may differ. It is under today's rules, and no
      // header of it has changed.
      const mayBeOld = Object.values(tree.files).some(({ hasBrokenBody, uses }) => hasBrokenBody || (uses && !isClean));
      const differences = async () =>
        (await marksForAll(server)).flatMap((marks, index) => {
          const caller = withPeople(CALLERS[index], tree);
          const isOld = (mark: string) => {
            const [path] = mark.split("@");
            if (!mayBeOld || !mayHave(withoutUses(tree), path, caller, hasSignIn)) return false;
            return headers.get(mark) === headerText(tree.files[path]);
          };
          const more = marks.filter((mark) => !got[index].includes(mark) && !isOld(mark));
          return [
            ...more.map((mark) => `+${mark}`),
            ...got[index].filter((mark) => !marks.includes(mark) && !mayBeOld).map((mark) => `-${mark}`),
          ];
        });
      await expect.poll(differences, { interval: 150, message: JSON.stringify(tree) }).toEqual([]);
    }
  };
  await Promise.all([...sampleRuns(fewOrAll(2, 6), 8), ...RUNS_AGAINST_REUSE].map(follow));
});

/** An old text may use other files than today's does. Each of those has its own mark. */
function withoutUses(tree: Tree): Tree {
  const files = Object.entries(tree.files).map(([path, file]) => [
    path,
    { ...file, uses: undefined, header: file.header ?? "plain" },
  ]);
  return { ...tree, files: Object.fromEntries(files) };
}
