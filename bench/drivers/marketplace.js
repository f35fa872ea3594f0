// The marketplace, beside `git http-backend` on a clone of it.
import { execFile } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { promptFile } from "../work/folder.js";
import { itemName, times } from "../work/library.js";
import { httpClient, rawHttp } from "../work/protocol.js";
import { scratchPath } from "./fixtures.js";
import { startHttpServer, wrk } from "./http.js";
import { peakMemory } from "./process.js";

const REPOSITORY = "/hosts/claude.git";
const AT_ONCE = 50;
const GET_EVERY_MS = 20;

const run = promisify(execFile);
const git = (cwd, ...args) => run("git", ["-c", "user.name=Bench", "-c", "user.email=b@example.com", ...args], { cwd });

/** A source for each team. Each release changes a file in every one. */
async function makeLibrary({ teams, items }) {
  const folder = scratchPath();
  const writeItem = (index, edit = "") => {
    const place = join(folder, `team-${index % teams}`, "commands");
    mkdirSync(place, { recursive: true });
    const text = promptFile({ files: "imported", long: true }, `Review by checklist ${index}`);
    writeFileSync(join(place, `${itemName(index)}.md`), `${text}\n${edit}`);
  };
  times(items, (index) => writeItem(index));
  const sources = times(teams, (team) => `  team-${team}: { path: team-${team}, roles: [team-${team}] }\n`);
  writeFileSync(join(folder, "cuecard.yaml"), `name: bench\nsources:\n${sources.join("")}`);
  await git(folder, "init", "--initial-branch", "main");
  async function release() {
    const edit = crypto.randomUUID();
    times(teams, (index) => writeItem(index, edit));
    await git(folder, "add", "--all");
    await git(folder, "commit", "--message", "Release");
    return edit;
  }
  await release();
  return { release, work: { folder, remote: `git+file://${folder}#main`, copies: scratchPath(), pollMs: 200 } };
}

async function start(entrant) {
  const { release, work } = await makeLibrary(entrant.work);
  const cuecard = await startHttpServer({ ...entrant, server: "cuecard", work: { ...entrant.work, ...work } });
  const clone = (url, ...args) =>
    git(
      ".",
      "-c",
      `http.extraHeader=Authorization: Bearer ${entrant.tokens[0]}`,
      "clone",
      new URL(REPOSITORY, url),
      ...args,
    );
  if (entrant.server === "cuecard") return { ...cuecard, release, clone };

  const projectRoot = scratchPath();
  await clone(cuecard.url, "--bare", join(projectRoot, REPOSITORY));
  await cuecard.stop();
  return { ...(await startHttpServer({ ...entrant, work: { via: "listen", projectRoot } })), clone };
}

/** What git sends in protocol 2. */
function gitRequests(url, token) {
  const headers = { authorization: `Bearer ${token}`, "git-protocol": "version=2" };
  const line = (text) => (text.length + 4).toString(16).padStart(4, "0") + text;
  const command = (name, ...args) => [
    new URL(`${REPOSITORY}/git-upload-pack`, url),
    {
      method: "POST",
      headers: { ...headers, "content-type": "application/x-git-upload-pack-request" },
      body: `${line(`command=${name}`)}0001${args.map(line).join("")}0000`,
    },
  ];
  return {
    greet: [new URL(`${REPOSITORY}/info/refs?service=git-upload-pack`, url), { method: "GET", headers }],
    listRefs: command("ls-refs", "peel", "symrefs"),
    fetchPack: (commit) => command("fetch", "ofs-delta", "no-progress", `want ${commit}`, "done"),
  };
}

async function send(request) {
  const response = await fetch(...request);
  const bytes = Buffer.from(await response.arrayBuffer());
  if (!response.ok) throw new Error(`${response.status}: ${bytes}`);
  return bytes;
}

const commitIn = (refs) => /([\da-f]{40}) HEAD/.exec(refs)[1];

/** A check is the two requests of `git ls-remote`. */
export async function marketplaceCheck(entrant) {
  const { url, stop } = await start(entrant);
  const { greet, listRefs } = gitRequests(url, entrant.tokens[0]);
  const file = scratchPath();
  const raw = [greet, listRefs].map((request) => rawHttp(...request));
  writeFileSync(file, raw.map((request) => `${request.length}\n${request}`).join(""));
  return {
    check: async () => commitIn(await send(listRefs)),
    async round(seconds) {
      const { answers, seconds: spent } = await wrk(url, [file, "0000"], 8, seconds);
      await setTimeout(200);
      return { rate: answers / 2 / spent };
    },
    stop,
  };
}

export async function marketplaceClone(entrant) {
  const { url, stop, clone } = await start(entrant);
  return {
    async round() {
      const folder = scratchPath();
      const begun = performance.now();
      await clone(url, folder);
      const time = performance.now() - begun;
      rmSync(folder, { recursive: true });
      return { time };
    },
    stop,
  };
}

/** From a release to the last person's pack. */
export async function marketplaceCrowd(entrant) {
  const { tokens, work } = entrant;
  const { url, child, stop, release } = await start(entrant);
  const client = await httpClient(url, "modern", { token: tokens[0] });
  const args = { language: "go", focus: "bugs", code: "x" };
  const get = () => client.call("prompts/get", { name: `team-1.${itemName(1)}`, arguments: args });

  async function update(token) {
    const { greet, listRefs, fetchPack } = gitRequests(url, token);
    await send(greet);
    const commit = commitIn(await send(listRefs));
    if (!(await send(fetchPack(commit))).includes("PACK")) throw new Error("No pack came");
    return commit;
  }

  async function round() {
    const edit = await release();
    while (!(await get()).messages[0].content.text.includes(edit)) await setTimeout(GET_EVERY_MS);
    const begun = performance.now();
    const waiting = [...tokens];
    const commits = new Set();
    let slowestGet = 0;
    const people = times(AT_ONCE, async () => {
      while (waiting.length > 0) commits.add(await update(waiting.pop()));
    });
    const gets = async () => {
      while (waiting.length > 0) {
        const asked = performance.now();
        await get();
        slowestGet = Math.max(slowestGet, performance.now() - asked);
        await setTimeout(GET_EVERY_MS);
      }
    };
    await Promise.all([...people, gets()]);
    if (commits.size !== work.teams) throw new Error(`${work.teams} audiences got ${commits.size} commits`);
    return { time: performance.now() - begun, peak: peakMemory(child), slowestGet };
  }
  return { round, stop };
}
