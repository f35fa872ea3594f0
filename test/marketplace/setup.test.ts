import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { overHttp } from "../cli/run.js";
import { folderWith } from "../files/support.js";
import { bearer, RESOURCE, startIssuer } from "../support/issuer.js";
import { modern, post } from "../support/wire.js";
import { clone, LIBRARY, MANIFEST, serveLibrary, skill } from "./support.js";

const PROGRAMS = ["claude", "codex", "copilot", "gemini", "opencode", "cuecard"];
const WITH_EXTRAS = {
  ...LIBRARY,
  "cuecard.yaml": `${MANIFEST}  extras: { path: extras, public: true, optional: true }\n`,
  "extras/skills/poem/SKILL.md": skill("poem", "Make it rhyme."),
};
const SETTINGS = { theme: "it's $HOME\\n", extraKnownMarketplaces: { other: { source: {} }, acme: { source: {} } } };

/** Runs the lines where each host is a script that notes its arguments, and reads all its input. */
function paste(lines) {
  const stub = `#!/bin/sh\ncat >/dev/null\nprintf '%s\\t' "\${0##*/}" "$@" >>"$HOME/calls"\necho >>"$HOME/calls"\n`;
  const settings = JSON.stringify(SETTINGS, null, 2);
  const home = folderWith({
    ...Object.fromEntries(PROGRAMS.map((name) => [`bin/${name}`, stub])),
    ".claude/settings.json": settings,
    ".copilot/settings.json": settings,
  });
  for (const name of PROGRAMS) chmodSync(join(home, "bin", name), 0o755);
  const env = { HOME: home, PATH: join(home, "bin") + delimiter + process.env.PATH };
  const said = execFileSync("sh", { input: lines, env, cwd: home, encoding: "utf8" });
  const read = (path) => readFileSync(join(home, path), "utf8");
  return { said, read, words: read("calls").split(/[\t\n]/) };
}

test.each(["claude", "codex", "copilot", "gemini"])(
  "the lines for %s subscribe to what is not optional",
  async (host) => {
    const { get, keys } = await serveLibrary(WITH_EXTRAS);
    const response = await get(`hosts/${host}/setup`, "ada");
    expect(response.headers.get("cache-control")).toBe("no-store");
    const lines = await response.text();
    expect(lines).not.toMatch(/security|#/);
    const { words, said } = paste(lines);
    expect(said).toContain("To undo this");
    expect(said).not.toContain(keys.ada);
    expect(words).not.toContain("extras@acme");
    const { text } = await clone(words.find((word) => word.endsWith(`/hosts/${host}.git`)));
    expect(text).toContain("Fill in the form.");
    expect(text).not.toContain(keys.ada);
    expect(words.join()).toContain(`/hosts/${host}/mcp`);
  },
);

test.each(["claude", "copilot"])("%s's own updates are turned on, and its other settings stay", async (host) => {
  const { get } = await serveLibrary();
  const { read } = paste(await (await get(`hosts/${host}/setup`, "ada")).text());
  const expected = structuredClone(SETTINGS);
  expected.extraKnownMarketplaces.acme.autoUpdate = true;
  expect(JSON.parse(read(`.${host}/settings.json`))).toEqual(expected);
});

test("Gemini CLI's one extension has an optional source if its URL names that", async () => {
  const { urlFor } = await serveLibrary(WITH_EXTRAS);
  expect((await clone(urlFor("ada", "gemini"))).text).not.toContain("Make it rhyme.");
  const { text } = await clone(urlFor("ada", "gemini", "with+extras+security"));
  expect(text).toContain("Make it rhyme.");
  expect(text).not.toMatch(/security|audit/i);
});

test("opencode's lines use sync", async () => {
  const { get, url } = await serveLibrary();
  const { words } = paste(await (await get("hosts/opencode/setup", "ada")).text());
  expect(words.slice(0, 5)).toEqual(["cuecard", "sync", url, "--for", "opencode"]);
});

test("the lines have the public address, and a token stays text in them", async () => {
  const proxied = await (await serveLibrary()).get("hosts/claude/setup", "ada", { "x-forwarded-proto": "https" });
  expect(await proxied.text()).not.toContain("http://");

  const token = `a'b"$(touch\${IFS}calls);@:/%41`;
  const { url: issuer } = await startIssuer();
  const verify = async (given) => (given === token ? { sub: "ada", aud: RESOURCE } : undefined);
  const { get } = await serveLibrary(LIBRARY, { oauth: { issuer, resource: RESOURCE, verify } });
  const { words } = paste(await (await get("hosts/claude/setup", undefined, bearer(token))).text());
  expect(words).toContain(`Authorization: Bearer ${token}`);
  const url = new URL(words.find((word) => word.endsWith(".git")));
  expect([url.origin, decodeURIComponent(url.password)]).toEqual([new URL(RESOURCE).origin, token]);
});

test("a host's own address for MCP lists only what is not among its files", async () => {
  const plan = "---\narguments:\n  weeks: { type: integer }\n---\nPlan {{ weeks | times: 5 }} days.";
  const prepare = (server) => server.prompt({ name: "standup" }, () => "From code");
  const files = { ...LIBRARY, "team/commands/plan.md": plan, "security/commands/secret.md": plan };
  const { url, keys } = await serveLibrary(files, { prepare });
  const own = new URL("hosts/claude/mcp", url).href;
  const names = async (client) => (await client.listPrompts()).prompts.map(({ name }) => name).sort();
  const basic = { authorization: `Basic ${btoa(`key:${keys.ada}`)}` };

  for (const headers of [bearer(keys.ada), basic]) {
    expect(await names(await overHttp(own, headers))).toEqual(["standup", "team.plan"]);
  }
  expect(await names(await overHttp(url, bearer(keys.ada)))).toEqual([
    "standup",
    "team.pdf",
    "team.plan",
    "team.review",
  ]);
  const [body, headers] = modern("skills/list", {});
  expect((await post(own, body, { ...headers, ...basic })).result.skills).toEqual([]);
  expect((await post(url, body, { ...headers, ...bearer(keys.ada) })).result.skills).toHaveLength(1);
  expect((await post(own, body, headers)).status).toBe(401);
});
