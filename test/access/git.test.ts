// The same property for releases: with broken commits, a channel, and a running server beside a new one.

import { loadPrompts } from "cuecard/files";
import { expect, test } from "vitest";
import { repositoryWith } from "../files/git.js";
import { folderWith } from "../files/support.js";
import { fewOrAll } from "../support/seeds.js";
import { marksForAll, serverFor } from "./doors.js";
import { mayHave, rulesOver, withPeople } from "./oracle.js";
import { CALLERS, edited, firstTree, sampleRuns, type Tree, writeTree } from "./trees.js";

const NOBODY = { roles: [] };
const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const hasManifest = ({ manifest }: Tree) => typeof manifest === "object";

/** A repository, and the tree of each of its commits. */
function history() {
  const folder = folderWith({});
  const tips = { main: firstTree(), next: firstTree() };
  writeTree(folder, tips.main);
  const { git, commit, first, url } = repositoryWith({}, folder);
  git("branch", "next");
  const line = [{ commit: first, tree: tips.main }];
  const add = (branch: "main" | "next", tree: Tree) => {
    git("switch", branch);
    writeTree(folder, tree, tips[branch]);
    tips[branch] = tree;
    const made = commit();
    if (branch === "main") line.push({ commit: made, tree });
  };
  return { target: `git+${url}#main`, tips, line, add };
}

/** Stable, with each file that the branch has changed and that no commit of stable has touched. */
function channelTree(stableLine: Tree[], branch: Tree): Tree {
  const [base, stable] = [stableLine[0], stableLine.at(-1)];
  const files = { ...stable.files };
  for (const path of new Set([...Object.keys(base.files), ...Object.keys(branch.files)])) {
    if (!stableLine.every((tree) => isSame(tree.files[path], base.files[path]))) continue;
    if (branch.files[path]) files[path] = branch.files[path];
    else delete files[path];
  }
  return { manifest: stable.manifest, files };
}

/** The marks that a server of the release at `commit` must not have given. */
function leaks(got: string[][], { line, tips }, commit: string | undefined) {
  const position = line.findIndex((each) => each.commit === commit);
  if (position === -1) return got.flat();
  const stableLine = line.slice(0, position + 1).map(({ tree }) => tree);
  const [stable, channel] = [stableLine.at(-1), channelTree(stableLine, tips.next)];
  // While the tip's manifest cannot be read, what is on record holds.
  const tip = line.findLast(({ tree }) => hasManifest(tree)).tree;
  const underTip = (path: string) => (stable.files[path] && !tip.files[path] ? [NOBODY] : rulesOver(tip, path));
  const underBoth = (path: string) => [...underTip(path), ...rulesOver(stable, path)];
  return CALLERS.flatMap((each, index) => {
    const caller = withPeople(each, tip);
    const isIn = (tree: Tree, mark: string, alsoUnder) => {
      const [path, version] = mark.split("@");
      return tree.files[path]?.version === Number(version) && mayHave(tree, path, caller, true, alsoUnder);
    };
    const isAllowed = (mark: string) =>
      isIn(stable, mark, underTip) || (caller.roles.includes("beta") && isIn(channel, mark, underBoth));
    return got[index].filter((mark) => !isAllowed(mark)).map((mark) => `${each.userId} ${mark}`);
  });
}

async function serve(target: string, options = {}) {
  const server = serverFor(true);
  const loaded = await loadPrompts(server, target, { data: folderWith({}), ...options }).catch(() => undefined);
  return { server, release: () => loaded?.report.release };
}

test("in git, a caller gets only what lies under paths whose rules they pass", async () => {
  const met = { olderReleases: 0, channels: 0 };
  const follow = async (steps) => {
    const repository = history();
    const { target, tips, line, add } = repository;
    const running = await serve(target, { pollMs: 150 });
    for (const { edits, isOnBranch } of steps) {
      const branch = isOnBranch ? "next" : "main";
      const stable = line.find(({ commit }) => commit === running.release().commit).tree;
      add(branch, edited(tips[branch], edits, isOnBranch ? firstTree() : stable));
      const message = JSON.stringify({ line: line.slice(-4), next: tips.next, release: running.release().commit });

      const fresh = await serve(target);
      const got = await marksForAll(fresh.server);
      await fresh.server.close();
      expect(leaks(got, repository, fresh.release()?.commit), message).toEqual([]);
      if (!hasManifest(tips.main)) {
        expect(got.flat(), message).toEqual([]);
        await expect.poll(() => JSON.stringify(running.release())).toContain(line.at(-1).commit);
        await expect
          .poll(async () => leaks(await marksForAll(running.server), repository, running.release().commit), {
            interval: 200,
            message,
          })
          .toEqual([]);
        continue;
      }
      await expect.poll(() => running.release().commit).toBe(fresh.release().commit);
      await expect.poll(() => marksForAll(running.server), { interval: 200, message }).toEqual(got);
      if (fresh.release().passedOver.some(({ ref }) => ref === "main")) met.olderReleases++;
      if (!isSame(got[0], got[3])) met.channels++;
    }
    await running.server.close();
  };
  const runs = sampleRuns(fewOrAll(2, 4), 9);
  for (let start = 0; start < runs.length; start += 4) await Promise.all(runs.slice(start, start + 4).map(follow));
  expect(Math.min(met.olderReleases, met.channels)).toBeGreaterThan(0);
}, 600_000);
