// For any tree and any edits, each object that git can fetch lies under paths whose rules its caller passes.

import { loadPrompts } from "cuecard/files";
import { expect, test } from "vitest";
import { folderWith } from "../files/support.js";
import { git, gitUrl } from "../marketplace/support.js";
import { eventually } from "../support/eventually.js";
import { bearer } from "../support/issuer.js";
import { fewOrAll } from "../support/seeds.js";
import { makeServer } from "../support/server.js";
import { leaksAmong } from "./oracle.js";
import { CALLERS, edited, firstTree, marksIn, sampleRuns, writeTree } from "./trees.js";

const RUNS = Number(process.env.FUZZ_RUNS ?? fewOrAll(1, 3));
const HOSTS = ["claude", "codex", "copilot", "gemini"];
const TRIES_BY_ID = 4;

/** A caller's name is their token. */
async function serve(folder, options = {}) {
  const verify = (token) => ({ sub: token, ...CALLERS.find(({ userId }) => userId === token) });
  const server = makeServer({ oauth: { verify, verifyChecksAudience: true } });
  await loadPrompts(server, folder, options);
  const { url } = await server.listen(0);
  const send = (host, { userId }, path, headers = {}, body?) =>
    fetch(new URL(`hosts/${host}.git/${path}`, url), {
      method: body ? "POST" : "GET",
      headers: { ...bearer(userId), ...headers },
      body,
    });
  return {
    server,
    url,
    refs: async (host, caller) => (await send(host, caller, "info/refs?service=git-upload-pack")).text(),
    /** By hand, since in protocol 0 git's own client would not ask. */
    async gives(host, caller, version, id) {
      const body = version ? `0011command=fetch00010032want ${id}\n0009done\n0000` : `0032want ${id}\n00000009done\n`;
      const response = await send(host, caller, "git-upload-pack", { "git-protocol": `version=${version}` }, body);
      return (await response.text()).includes("PACK");
    },
  };
}

async function fetchAll(url, version) {
  const folder = folderWith({});
  expect((await git(folder, "-c", `protocol.version=${version}`, "clone", "--mirror", url, ".")).ok).toBe(true);
  const { stdout } = await git(folder, "cat-file", "--batch-all-objects", "--batch");
  const objects = [...stdout.matchAll(/([\da-f]{40}) (commit|tree|blob) \d+\n/g)];
  const commits = objects.filter(([, , type]) => type === "commit").map(([, id]) => id);
  return { marks: marksIn(stdout), ids: objects.map(([, id]) => id), commits };
}

test("a running server's objects, also by id, are the caller's own", { timeout: RUNS * 180_000 }, async () => {
  const seen = { turns: 0, marks: 0, refusals: 0 };
  for (const steps of sampleRuns(RUNS, 4)) {
    const folder = folderWith({});
    let [tree, lastGood] = [firstTree(), firstTree()];
    writeTree(folder, tree);
    const running = await serve(folder, { watch: true });
    const everMade = new Set();

    for (const { edits } of [{ edits: [] }, ...steps]) {
      const next = edited(tree, edits, lastGood);
      writeTree(folder, next, tree);
      tree = next;
      const fresh = await serve(folder).catch(() => undefined);
      if (!(await fresh?.refs("claude", CALLERS[0]))?.includes("refs/heads")) continue;
      lastGood = tree;
      const host = HOSTS[seen.turns++ % HOSTS.length];

      for (const [index, caller] of CALLERS.toReversed().entries()) {
        const context = JSON.stringify({ host, caller, tree });
        const version = (seen.turns + index) % 2 ? 0 : 2;
        const refs = await fresh.refs(host, caller);
        await eventually(async () => expect(await running.refs(host, caller), context).toBe(refs));
        const { marks, ids, commits } = await fetchAll(gitUrl(running.url, host, caller.userId), version);
        expect(leaksAmong(marks, tree, caller), context).toEqual([]);
        expect(commits).toHaveLength(1);
        expect(await running.gives(host, caller, version, commits[0])).toBe(true);

        const foreign = [...everMade].filter((id) => !ids.includes(id));
        const stride = Math.ceil(foreign.length / TRIES_BY_ID);
        for (const id of foreign.filter((_, place) => (place + index) % stride === 0)) {
          for (const each of [0, 2]) expect(await running.gives(host, caller, each, id), context).toBe(false);
          seen.refusals++;
        }
        for (const id of ids) everMade.add(id);
        seen.marks += marks.length;
      }
      await fresh.server.close();
    }
  }
  expect(seen.turns).toBeGreaterThanOrEqual(HOSTS.length);
  expect(Math.min(seen.marks, seen.refusals)).toBeGreaterThan(40);
});
