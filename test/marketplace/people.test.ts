import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { trackUsage } from "cuecard/usage";
import { expect, onTestFinished, test, vi } from "vitest";
import { needs } from "../cluster/support.js";
import { folderWith } from "../files/support.js";
import { deploy, manifestWith, review } from "./deployment.js";
import { clone, git, gitUrl, LIBRARY, serveLibrary } from "./support.js";

const ADA = "ada@example.com";
const DAY_MS = 86_400_000;

async function people({ space, url, adminKey }, ...flags) {
  const args = ["usage", url, "--people", "--json", ...flags];
  return JSON.parse((await space.run(args, { env: { CUECARD_TOKEN: adminKey } })).stdout);
}

test("usage --people says who has which commit, through a merge, a canary, a restart and a removed key", async () => {
  const company = await deploy();
  const { url, key, remote, space, adminKey } = company;
  const claude = gitUrl(url, "claude", key);
  const { folder } = await clone(claude);
  const row = { user: ADA, host: "claude", commit: remote.first, channel: "stable", lastSeen: expect.any(String) };
  expect(await people(company)).toEqual([{ ...row, isCurrent: true }]);

  // To ask is not to have.
  const merged = await company.merge(review("merged"));
  await git(folder, "ls-remote");
  expect(await people(company)).toEqual([{ ...row, isCurrent: false }]);
  await git(folder, "fetch");
  expect(await people(company)).toEqual([{ ...row, commit: merged, isCurrent: true }]);

  // A commit that changes nothing of hers needs no fetch.
  const joined = await company.merge({ "cuecard.yaml": manifestWith("security, beta") });
  await git(folder, "ls-remote");
  expect(await people(company)).toMatchObject([{ isCurrent: true }]);
  remote.git("branch", "--force", "next", joined);
  const canary = await company.serves(remote.commitOn("next", review("canary")));
  await clone(claude);
  await company.restartOne();
  const [{ had, ...latest }] = await people(company, "--days", "7");
  expect(latest).toMatchObject({ commit: canary, channel: "canary" });
  expect(had.map(({ commit }) => commit)).toEqual([remote.first, merged, expect.any(String), canary]);

  expect(latest.isCurrent).toBe(true);
  await company.merge({ "team/commands/later.md": "Later" });
  expect(await people(company)).toMatchObject([{ commit: canary, isCurrent: false }]);

  await company.removeKey();
  await clone(claude);
  const { stdout } = await space.run(["usage", url, "--people"], { env: { CUECARD_TOKEN: adminKey } });
  expect(stdout).toMatch(/ada@example.com +claude +- +key removed +yes/);
});

test("only admins read it, and no key is in a log, a metric or the data", async () => {
  const company = await deploy({ flags: ["--log-calls", "--metrics-port", "0"] });
  const { url, key, space, processes } = company;
  const [running] = processes.values();
  await clone(gitUrl(url, "codex", key));
  await clone(gitUrl(url, "codex", `${key}0`)).catch(() => {});
  await fetch(new URL("hosts/claude/setup", url), { headers: { authorization: `Bearer ${key}` } });
  const refused = await space.run(["usage", url, "--people"], { env: { CUECARD_TOKEN: key } });
  expect(refused.stderr).toContain("Only an admin");

  const metrics = await (await fetch(await running.until(/http:\S+\/metrics/))).text();
  expect(metrics).toContain('cuecard_deliveries_total{host="codex"} 1');
  expect(metrics).toMatch(/cuecard_calls_total\{.*cuecard\/marketplace/);
  expect(metrics).not.toContain(ADA);
  await company.stopAll();
  const stored = readdirSync(space.cwd, { recursive: true }).filter((path) => path.endsWith(".json"));
  const all = [metrics, running.output.stdout, running.output.stderr];
  all.push(...stored.map((path) => readFileSync(join(space.cwd, path), "utf8")));
  expect(all.join()).toContain(ADA);
  for (const secret of [key.slice(-32), btoa(`key:${key}`).slice(-32)]) expect(all.join()).not.toContain(secret);
});

test("a sync is recorded for each of its hosts, and a check is not", async () => {
  const company = await deploy();
  const home = folderWith({});
  const sync = (...flags) =>
    company.space.run(["sync", company.url, ...flags], { env: { HOME: home, CUECARD_TOKEN: company.key } });
  await sync("--for", "gemini", "--check");
  await sync("--for", "opencode,cursor");
  const row = { user: ADA, commit: company.remote.first, isCurrent: true };
  expect(await people(company)).toMatchObject(["cursor", "opencode"].map((host) => ({ ...row, host })));
});

test("the record is deleted after 90 days", async () => {
  vi.useFakeTimers({ toFake: ["Date", "setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const data = folderWith({});
  let usage;
  const prepare = (server) => {
    usage = trackUsage(server, { data });
  };
  const { urlFor } = await serveLibrary(LIBRARY, { prepare });
  await clone(urlFor("sam"));
  vi.setSystemTime(Date.now() + 89 * DAY_MS);
  for (const person of ["ada", "bob"]) await clone(urlFor(person));
  expect(await usage.people()).toHaveLength(3);
  vi.setSystemTime(Date.now() + 2 * DAY_MS);
  expect((await usage.people()).map(({ user }) => user)).toEqual(["ada", "bob"]);
  await vi.advanceTimersByTimeAsync(600_000);
  await expect.poll(() => readdirSync(join(data, "deliveries")), { timeout: 20_000 }).toHaveLength(2);
});

test(
  "behind nginx, clones go on while one of three replicas restarts, and any replica has the record",
  needs("redis-server", "nginx"),
  async () => {
    const company = await deploy({ replicas: 3 });
    const url = gitUrl(company.url, "claude", company.key);
    const commits = new Set();
    let isRestarting = true;
    const restart = company.restartOne().finally(() => {
      isRestarting = false;
    });
    for (let count = 0; count < 6 || (isRestarting && count < 500); count++) commits.add((await clone(url)).commit);
    await restart;
    expect(commits.size).toBe(1);
    for (let turn = 0; turn < 3; turn++) expect(await people(company)).toMatchObject([{ user: ADA, isCurrent: true }]);
  },
);
