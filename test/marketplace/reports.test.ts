import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { trackUsage } from "cuecard/usage";
import { expect, onTestFinished, test, vi } from "vitest";
import { workspace } from "../cli/run.js";
import { folderWith } from "../files/support.js";
import { eventually } from "../support/eventually.js";
import { bearer } from "../support/issuer.js";
import { clone, LIBRARY, MANIFEST, serveLibrary } from "./support.js";

const FILES = {
  ...LIBRARY,
  "cuecard.yaml": `${MANIFEST}usage: true\n`,
  "team/agents/scout.md": "---\nname: scout\ndescription: Looks around\n---\nLook.",
};
const VERSION = `sha256:${"a".repeat(64)}`;
const DAY_MS = 86_400_000;

async function serve(files = FILES, options = {}) {
  let usage;
  const data = folderWith({});
  const served = await serveLibrary(files, { ...options, prepare: (server) => (usage = trackUsage(server, { data })) });
  const report = async (person, kind, name, version = VERSION) => {
    const init = {
      method: "POST",
      headers: bearer(served.keys[person]),
      body: JSON.stringify({ kind, name, version }),
    };
    return (await fetch(new URL("hosts/claude/usage", served.url), init)).status;
  };
  const verdicts = async (days?) =>
    Object.fromEntries((await usage.report({ days })).rows.map(({ name, use }) => [name, use]));
  return { ...served, usage, data, report, verdicts };
}

test("a report counts only if it is well formed, and its item is one that the caller can see", async () => {
  const { report, usage } = await serve();
  expect(await report("nobody", "prompt", "team.review")).toBe(401);
  expect(await report("ada", "prompt", "team.review", "latest")).toBe(400);
  expect(await report("ada", "prompt", "x".repeat(5000))).toBe(413);
  expect(await report("ada", "skill", "security/audit")).toBe(200);
  expect(await report("ada", "prompt", "missing")).toBe(200);
  expect((await usage.report()).count).toBe(0);

  await report("sam", "skill", "security/audit");
  const [row] = (await usage.report()).rows;
  expect(row).toMatchObject({ name: "security.audit", users: 1, byHost: { claude: 1 }, byVersion: { [VERSION]: 1 } });
});

test("without `usage: true`, no hook is delivered and no report counts", async () => {
  const { report, usage, urlFor } = await serve(LIBRARY);
  expect((await clone(urlFor("ada"))).text).not.toContain("report.sh");
  await report("ada", "prompt", "team.review");
  expect((await usage.report()).count).toBe(0);
});

test("the hook sends an item's name and version alone, once, and waits for no answer", async () => {
  const { urlFor, keys, usage } = await serve({
    ...FILES,
    "team/.claude-plugin/plugin.json": '{ "name": "kit" }',
    "team/commands/db/seed.md": "Seed it",
  });
  const { folder, text: delivered } = await clone(urlFor("ada"));
  expect(delivered).not.toContain(keys.ada);

  const requests = [];
  const silent = createServer(async (request) => void requests.push([request.url, await text(request)]));
  await once(silent.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void silent.close().closeAllConnections());
  const homeWith = (url) =>
    folderWith({ ".claude/plugins/known_marketplaces.json": JSON.stringify({ acme: { source: { url } } }, null, 2) });
  const script = join(folder, "plugins/acme-usage/cuecard/usage/report.sh");
  const type = (HOME, command_name) => {
    const input = JSON.stringify({ command_args: 'secret ,"command_name":"kit:pdf"', cwd: "/secret", command_name });
    return execFileSync("sh", [script, "0"], { input, env: { HOME, PATH: process.env.PATH }, encoding: "utf8" });
  };

  const home = homeWith(`http://key:k@127.0.0.1:${silent.address().port}/hosts/claude.git`);
  for (const name of ["other:review", "review", "kit:review", "kit:review"]) expect(type(home, name)).toBe("");
  const body = expect.stringMatching(/^\{"kind":"prompt","name":"[\w.]*review","version":"sha256:\w{64}"\}$/);
  await eventually(() => expect(requests).toEqual([["/hosts/claude/usage", body]]));

  const subscribed = homeWith(urlFor("ada"));
  for (const name of ["kit:review", "kit:db:seed", "kit:pdf"]) type(subscribed, name);
  await eventually(async () => expect((await usage.report()).count).toBe(3));
  for (const row of (await usage.report()).rows.slice(0, 3)) expect(row.byVersion).toEqual({ [row.version]: 1 });
});

test("an export and a project get no hook, so the use of what they have is unknown", async () => {
  const { url, keys, verdicts } = await serve();
  const { cwd, run } = workspace();
  const as = (person, ...args) => run(args, { env: { CUECARD_TOKEN: keys[person], HOME: folderWith({}) } });
  expect((await as("sam", "sync", url, "--for", "claude")).code).toBe(0);
  expect(new Set(Object.values(await verdicts()))).toEqual(new Set(["unused"]));

  expect((await as("ada", "sync", url, "--for", "claude,codex", "--scope", "project")).code).toBe(0);
  expect(await verdicts()).toMatchObject({ "team.pdf": "unknown", "security.audit": "unused" });
  expect((await as("sam", "export", url, "out", "--for", "claude")).code).toBe(0);
  expect(await verdicts()).toMatchObject({ "security.audit": "unknown" });
  const grep = promisify(execFile)("grep", ["-rE", "report.sh|cuecard_", cwd]);
  await expect(grep).rejects.toMatchObject({ code: 1 });
});

test("after a week, the figures say what is used, what can go, what is unknown, and what a person had", async () => {
  const { urlFor, report, verdicts, usage } = await serve();
  const start = Date.now();
  vi.useFakeTimers({ toFake: ["Date"], now: start });
  onTestFinished(() => void vi.useRealTimers());
  await clone(urlFor("sam"));
  await clone(urlFor("bob", "gemini"));
  // Her URL is from before the library had the hook, until she pastes the lines again.
  await clone(urlFor("ada", "codex", "with+team"));
  for (let day = 1; day <= 7; day++) {
    vi.setSystemTime(start + day * DAY_MS);
    if (day === 2) await clone(urlFor("ada", "codex", "with+team+acme-usage"));
    await report("sam", "skill", "team/pdf");
  }
  const known = { "team.pdf": "used", "security.audit": "unused", "team.review": "unknown" };
  expect(await verdicts(7)).toEqual({ ...known, "team.scout": "unknown" });
  expect(await verdicts(3)).toEqual({ ...known, "team.scout": "unused" });
  expect(await usage.people({ days: 7 })).toContainEqual(
    expect.objectContaining({ user: "ada", host: "codex", isCurrent: true, had: [expect.anything()] }),
  );
});
