import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { trackUsage } from "cuecard/usage";
import { expect, onTestFinished, test, vi } from "vitest";
import { workspace } from "../cli/run.js";
import { folderWith } from "../files/support.js";
import { clone, git, LIBRARY, MANIFEST, serveLibrary } from "../marketplace/support.js";

const DAY_MS = 86_400_000;
const FILES = { ...LIBRARY, "team/agents/scout.md": "---\nname: scout\ndescription: Looks around\n---\nLook." };

test("only what has gone to a host that does not report is unknown, until that host is gone", async () => {
  let usage;
  const prepare = (server) => {
    server.prompt({ name: "coded" }, () => "Text");
    usage = trackUsage(server, { data: folderWith({}) });
  };
  const { urlFor } = await serveLibrary(FILES, { prepare });
  const unknown = async () => (await usage.report()).rows.flatMap(({ name, use }) => (use === "unknown" ? name : []));
  expect(await unknown()).toEqual([]);

  await clone(urlFor("ada"));
  expect(await unknown()).toEqual(["team.pdf", "team.review", "team.scout"]);

  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 91 * DAY_MS });
  onTestFinished(() => void vi.useRealTimers());
  expect(await unknown()).toEqual([]);
});

test("what only people may start is a command in Gemini CLI, which reports none", async () => {
  let usage;
  const files = {
    ...FILES,
    "cuecard.yaml": `${FILES["cuecard.yaml"]}usage: true\n`,
    "team/agents/lead.md": "---\nname: lead\ndescription: Leads\ndisable-model-invocation: true\n---\nLead.",
  };
  const { urlFor } = await serveLibrary(files, { prepare: (server) => (usage = trackUsage(server)) });
  await clone(urlFor("ada", "gemini"));
  const unknown = (await usage.report()).rows.filter(({ use }) => use === "unknown");
  expect(unknown.map(({ name }) => name)).toEqual(["team.lead", "team.review"]);
});

async function serveTracked(files, options = {}) {
  let usage;
  const served = await serveLibrary(files, { prepare: (server) => (usage = trackUsage(server, options)) });
  const verdicts = async (days?) => new Set((await usage.report({ days })).rows.map(({ use }) => use));
  const run = (person, ...args) =>
    workspace().run(args, { env: { CUECARD_TOKEN: served.keys[person], HOME: folderWith({}) } });
  return { ...served, usage, verdicts, run };
}

const storedIn = (data) =>
  readdirSync(data, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"));

test("an export is on record under nobody's name, and nothing of any delivery outlasts 90 days", async () => {
  const data = folderWith({});
  vi.useFakeTimers({ toFake: ["Date", "setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const { url, urlFor, run, usage, verdicts } = await serveTracked(FILES, { data });
  expect((await run("sam", "export", url, "out", "--for", "claude")).code).toBe(0);
  expect(await verdicts()).toEqual(new Set(["unknown"]));
  expect(await usage.people()).toEqual([]);
  expect(storedIn(data)).toEqual([expect.not.stringContaining("sam")]);

  await clone(urlFor("ada"));
  expect(storedIn(data)).toHaveLength(2);
  vi.setSystemTime(Date.now() + 91 * DAY_MS);
  // All has expired at once, so the clock is not trusted for a week.
  await vi.advanceTimersByTimeAsync(8 * DAY_MS);
  await expect.poll(() => readdirSync(join(data, "deliveries")), { timeout: 20_000 }).toEqual([]);
  expect(storedIn(data)).toEqual([]);
});

test("a host that is offered the hook does not report until it takes it", async () => {
  const { urlFor, verdicts } = await serveTracked({ ...FILES, "cuecard.yaml": `${MANIFEST}usage: true\n` });
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const { folder } = await clone(urlFor("sam", "codex", "with+team+security"));
  const withHook = urlFor("sam", "codex", "with+team+security+acme-usage+gone");
  await git(folder, "ls-remote", withHook);
  vi.setSystemTime(Date.now() + 2 * DAY_MS);
  expect(await verdicts(1)).toEqual(new Set(["unknown"]));

  await clone(withHook);
  vi.setSystemTime(Date.now() + 2 * DAY_MS);
  expect(await verdicts(1)).toEqual(new Set(["unused"]));
});

test("while a record is damaged, no file is called unused", async () => {
  const data = folderWith({ "deliveries/a.json": "{" });
  const { usage, verdicts } = await serveTracked(FILES, { data });
  expect(await verdicts()).toEqual(new Set(["unknown"]));
  expect((await usage.report()).warnings).toEqual([expect.stringContaining("'deliveries/a.json' is damaged")]);
});

test("a sync is on record without a data folder too", async () => {
  const { url, run, usage } = await serveTracked(FILES);
  await run("ada", "sync", url, "--for", "cursor");
  expect(await usage.people()).toMatchObject([{ user: "ada", host: "cursor" }]);
});
