// The hosts that subscribe to the marketplace in the soak. Each function is one visit.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { git, MARKS } from "./libraries.js";

export const ROLES = { ada: ["engineer"], sam: ["security"], bea: ["beta"], max: ["security", "beta"] };
const HOSTS = ["claude", "codex", "copilot", "gemini"];
const ITEMS = [
  { kind: "prompt", name: "released" },
  { kind: "skill", name: "pdf" },
  { kind: "subagent", name: "scout" },
];

/** What has happened so far. A fetch is overtaken if a release comes between its requests. */
export const outcomes = { clones: 0, updates: 0, checks: 0, overtaken: 0, scoutReports: 0 };

const anyOf = (list) => list[Math.floor(Math.random() * list.length)];

function anySubscriber({ url, keys }) {
  const [person, host] = [anyOf(Object.keys(ROLES)), anyOf(HOSTS)];
  const remote = new URL(`hosts/${host}.git`, url);
  remote.username = "key";
  remote.password = keys[person];
  return { person, host, remote: remote.href };
}

/** The commit that the marketplace has. Nothing, while a broken commit withholds it. */
async function askWhatThereIs({ laptops }, remote) {
  try {
    const [commit] = (await git(laptops, "ls-remote", remote, "HEAD")).split("\t");
    outcomes.checks++;
    return commit;
  } catch (error) {
    if (!isWithheld(error)) throw error;
    await sleep(100);
    return undefined;
  }
}

function isWithheld({ stderr }) {
  return /(?:error:|HTTP) 503/.test(stderr);
}

/** Says whether git got the files. A refusal is right only if a release has come since `offered`. */
async function take(soak, remote, offered, args) {
  try {
    await git(soak.laptops, ...args);
    return true;
  } catch (error) {
    if (!isWithheld(error) && (await askWhatThereIs(soak, remote)) === offered) throw error;
    outcomes.overtaken++;
    return false;
  }
}

/** The channel's text is not required, since the channel is stable while its branch cannot be served. */
async function assertOwnShare(clone, revision, person) {
  const text = await git(clone, "show", revision);
  assert.match(text, /Release 0/);
  assert.equal(text.includes(MARKS.security), ROLES[person].includes("security"));
  assert.ok(!text.includes(MARKS.beta) || ROLES[person].includes("beta"));
}

async function cloner(soak) {
  const { person, remote } = anySubscriber(soak);
  const clone = join(soak.laptops, "new");
  rmSync(clone, { recursive: true, force: true });
  const offered = await askWhatThereIs(soak, remote);
  if (!offered || !(await take(soak, remote, offered, ["clone", "--quiet", remote, clone]))) return;
  await assertOwnShare(clone, "HEAD", person);
  outcomes.clones++;
}

/** Keeps its clone, asks what there is, and fetches if that is new. */
async function updater(soak) {
  const { person, host, remote } = anySubscriber(soak);
  const clone = join(soak.laptops, `${person}-${host}`);
  if (!existsSync(clone)) await git(soak.laptops, "init", "--quiet", "--bare", clone);
  const offered = await askWhatThereIs(soak, remote);
  if (!offered || (await git(clone, "for-each-ref")).includes(offered)) return;
  const fetch = ["-C", clone, "fetch", "--quiet", "--no-auto-gc", remote, "+HEAD:refs/heads/taken"];
  if (!(await take(soak, remote, offered, fetch))) return;
  await assertOwnShare(clone, "taken", person);
  outcomes.updates++;
}

/** As the hook does. Every version is new, which the figures must not grow with. */
async function reporter(soak) {
  const { person, host } = anySubscriber(soak);
  const item = anyOf(ITEMS);
  const response = await fetch(new URL(`hosts/${host}/usage`, soak.url), {
    method: "POST",
    headers: { authorization: `Bearer ${soak.keys[person]}`, "content-type": "application/json" },
    body: JSON.stringify({ ...item, version: `sha256:${randomBytes(32).toString("hex")}` }),
  });
  assert.equal(response.status, 200, await response.text());
  if (item.name === "scout") outcomes.scoutReports++;
  await sleep(10);
}

export const SUBSCRIBERS = { cloner, updater, reporter };

/** Nothing but a report counts as a use of the subagent, so its figure must be exact. */
export function assertRecorded({ usage, people }) {
  assert.deepEqual(usage.warnings, []);
  assert.equal(usage.rows.find(({ name }) => name === "scout").count, outcomes.scoutReports);
  for (const { user, host } of people) assert.ok(user in ROLES && HOSTS.includes(host));
  assert.ok(people.length > 0 || outcomes.clones + outcomes.updates === 0);
}
