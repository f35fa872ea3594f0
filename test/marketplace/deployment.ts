// A company's library in git, served by the command: alone, or as three replicas with Redis behind nginx.

import { expect, onTestFinished } from "vitest";
import { workspace } from "../cli/run.js";
import { freePort, startNginx } from "../cluster/programs.js";
import { ownRedis, untilTestEnds } from "../cluster/support.js";
import { remoteWith } from "../releases/support.js";
import { eventually } from "../support/eventually.js";
import { bearer } from "../support/issuer.js";
import { modern, post } from "../support/wire.js";
import { keysFor, LIBRARY, MANIFEST } from "./support.js";

export const manifestWith = (roles, more = "") => `${MANIFEST}${more}people:
  "*@example.com": [engineer]
  ada@example.com: [${roles}]
channels:
  canary: { ref: next, roles: [beta] }
`;

export const review = (word) => ({
  "team/commands/review.md": `---\ndescription: About review\n---\nReview this ${word}: $ARGUMENTS\nThen stop.`,
});

export async function deploy({ replicas = 1, files = {}, flags = [] } = {}) {
  const remote = remoteWith({ ...LIBRARY, ...review("first"), "cuecard.yaml": manifestWith("security"), ...files });
  remote.git("branch", "next");
  const { path, keys, remove } = await keysFor({ "ada@example.com": [], root: ["admin"] });
  const cleanUps = [];
  const space = workspace({}, (step) => void cleanUps.unshift(step));
  const shared = ["--keys", path, "--admin-roles", "admin", "--poll", "250ms", ...flags];
  if (replicas > 1) shared.push("--redis", (await ownRedis()).url);

  const processes = new Map();
  async function start(port) {
    const args = ["serve", remote.target, ...shared, "--port", `${port}`, "--data", `data-${port}`];
    processes.set(port, space.start(args, { CUECARD_SECRET: "the same long secret for every replica" }));
    await processes.get(port).until(/http:\/\/\S+\/mcp/);
  }
  async function stop(port) {
    processes.get(port).child.kill("SIGTERM");
    await processes.get(port).ended;
  }
  const ports = await Promise.all(Array.from({ length: replicas }, freePort));
  const stopAll = () => Promise.all([...processes.keys()].map(stop));
  // A server that is killed leaves its git writing in the folder.
  onTestFinished(async () => {
    await stopAll();
    for (const step of cleanUps) step();
  });
  await Promise.all(ports.map(start));
  const direct = (port) => `http://127.0.0.1:${port}/mcp`;
  const { url } = replicas > 1 ? untilTestEnds(await startNginx(ports)) : { url: direct(ports[0]) };

  /** Resolves once every replica has what `check` asks of its releases. */
  const everywhere = (check) =>
    eventually(async () => {
      for (const port of ports) {
        const [body, headers] = modern("cuecard/status", {});
        check((await post(direct(port), body, { ...headers, ...bearer(keys.root) })).result.releases);
      }
    });
  const serves = async (commit) => {
    await everywhere((releases) => expect(releases.map((release) => release.commit)).toContain(commit));
    return commit;
  };
  await serves(remote.first);

  return {
    url,
    remote,
    space,
    processes,
    key: keys["ada@example.com"],
    adminKey: keys.root,
    serves,
    merge: (changes) => serves(remote.commit(changes)),
    removeKey: () => remove("ada@example.com"),
    async restartOne() {
      await stop(ports[0]);
      await start(ports[0]);
    },
    stopAll,
  };
}
