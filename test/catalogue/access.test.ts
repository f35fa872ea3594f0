import { once } from "node:events";
import { get, request } from "node:http";
import fc from "fast-check";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { project, untilFileEnds } from "../cli/run.js";
import { expectTexts, inBrowser, openPage } from "../support/browser.js";
import { LIBRARY } from "./library.js";
import { SECRET, serveCatalogue, visitorAt, withKey } from "./serve.js";

const code = `import { MCPError, MCPServer } from "cuecard";
import { loadPrompts } from "cuecard/files";
const server = new MCPServer({ name: "acme", version: "1.0.0" });
await loadPrompts(server, "lib");
server.tool({ name: "wipe" }, () => "Wiped");
server.resourceTemplate({ name: "page", uriTemplate: "wiki://{page}" }, () => "Read");
server.use("prompts/list", async (_, next) => ({ prompts: (await next()).prompts.filter(({ name }) => name !== "memo") }));
server.use("prompts/get", ({ params }, next) => {
  if (params.name === "memo") throw new MCPError("Not today");
  return next();
});
server.use("cuecard/sync/read", ({ ctx }, next) => {
  if (ctx.auth.user.userId.includes("guest")) throw new MCPError("No files for guests");
  return next();
});
export default server;`;

const cleanUp = untilFileEnds();
const space = project({ ...LIBRARY, "server.js": code }, cleanUp);
const addKey = async (name: string) =>
  (await space.run(["keys", "add", name, "--keys", "keys.json", "--roles", "engineer"])).stdout.trim();
let url: string;
let key: string;
let guestKey: string;
let ada;

beforeAll(async () => {
  key = await addKey("ada");
  guestKey = await addKey("guest");
  ({ url } = await serveCatalogue(space, ["server.js", "--keys", "keys.json"], SECRET));
  ada = await withKey(url, key);
});

const ROUTES = [
  "contents",
  "card",
  "file",
  "history",
  "zip",
  "guide",
  "arrival",
  "deliveries",
  "people",
  "budget",
  "usage",
  "status",
];
const answerOf = async (response: Response) => [response.status, await response.text()];

test("before signing in, there is only the server's name", async () => {
  const nobody = visitorAt(url);
  expect(await nobody.json("visit")).toEqual({ title: "acme", signIn: { issuer: false, key: true } });
  for (const route of ROUTES) expect((await nobody.get(route, { name: "review" })).status).toBe(401);
  expect((await nobody.preview("prompts/get", { name: "review" })).status).toBe(401);
  for (const key of ["", "wrong", "a\nb", 7, null]) expect((await nobody.post("sign-in", { key })).status).toBe(401);
});

test("what a rule or middleware keeps from a visitor is answered like what does not exist", async () => {
  expect(await ada.names()).toEqual(["deploy", "markup", "pdf", "review", "tone"]);
  for (const route of ["card", "file", "history", "arrival"]) {
    const ask = async (name: string, path: string) => answerOf(await ada.get(route, { name, path, host: "claude" }));
    expect((await ask("deploy", "company/deploy.md"))[0]).toBe(200);
    const unknown = await ask("absent", "absent.md");
    expect(unknown[0]).toBe(404);
    expect(await ask("security.triage", "security/triage.md")).toEqual(unknown);
    expect(await ask("memo", "company/memo.md")).toEqual(unknown);
  }
  for (const path of ["security/triage.md", "../../security/triage.md", "cuecard.yaml"]) {
    expect((await ada.get("file", { name: "pdf", path })).status).toBe(404);
  }
  const { error } = await (await ada.preview("prompts/get", { name: "security.triage" })).json();
  expect(error.message).toBe("Unknown prompt 'security.triage'.");
});

test("files that middleware keeps from sync are kept from the catalogue", async () => {
  const guest = await withKey(url, guestKey);
  for (const route of ["file", "history"]) {
    const response = await guest.get(route, { name: "deploy", path: "company/deploy.md" });
    expect(await answerOf(response)).toEqual([400, "No files for guests"]);
  }
});

test("no file or history gets past middleware that rewrites a prompt", async () => {
  space.write(
    "rewriting.js",
    code.replace(/server\.use.*/s, 'server.use("prompts/get", () => ({ messages: [] }));\nexport default server;'),
  );
  const anybody = visitorAt((await serveCatalogue(space, ["rewriting.js"])).url);
  for (const route of ["file", "history"]) {
    const response = await anybody.get(route, { name: "memo", path: "company/memo.md" });
    expect(await answerOf(response)).toEqual([400, expect.stringContaining("No file is given out")]);
  }
  expect((await anybody.get("zip", { name: "pdf" })).status).toBe(400);
  expect((await anybody.json("arrival", { name: "memo", host: "claude" })).way).toBe("mcp");
  expect((await anybody.json("guide", { host: "claude", url })).whyNoSetup).toContain("middleware");
});

test("the settings to paste hold the visitor's own key, and are for no project's file", async () => {
  const hosts = ["claude", "vscode", "cursor", "codex", "copilot", "gemini", "opencode"];
  const guides = await Promise.all(hosts.map(async (host) => (await ada.json("guide", { host, url })).mcp));
  const [claude] = guides;
  expect(claude.text).toBe(
    `claude mcp add --transport http acme ${url}mcp --scope user --header 'Authorization: Bearer ${key}'`,
  );
  expect(guides.filter(({ text }) => !text.includes(key))).toEqual([]);
  expect(guides.filter(({ where }) => /^(\.|opencode)/.test(where))).toEqual([]);
});

test("a session previews prompts, and does nothing else", async () => {
  const template = { ref: { type: "ref/resource", uri: "wiki://{page}" }, argument: { name: "page", value: "" } };
  expect((await ada.preview("tools/call", { name: "wipe" })).status).toBe(403);
  expect((await ada.preview("resources/read", { uri: "wiki://a" })).status).toBe(403);
  expect((await ada.preview("completion/complete", template)).status).toBe(403);
  expect((await ada.post("preview", [{ jsonrpc: "2.0", id: 1, method: "tools/call" }])).status).toBe(403);
  expect((await ada.preview("prompts/get", { name: "review", arguments: { diff: "x".repeat(2 ** 20) } })).status).toBe(
    413,
  );

  const headers = { cookie: ada.cookie, "content-type": "application/json" };
  expect((await fetch(`${url}mcp?all`, { method: "POST", headers, body: "{}" })).status).toBe(401);
  for (const path of ["dev/status", "playground.html"]) expect((await fetch(url + path, { headers })).status).toBe(404);
  expect(JSON.stringify(await ada.json("contents", { all: "", role: "security" }))).not.toContain("triage");
});

test("a body is held within the server's budget, and a large one only for a visitor", async () => {
  space.write("small.js", code.replace('version: "1.0.0"', 'version: "1.0.0", limits: { heldBytes: 3 * 2 ** 20 }'));
  const { url } = await serveCatalogue(space, ["small.js", "--keys", "keys.json"]);
  const { cookie } = await withKey(url, key);
  const stall = (route: string, cookie = "") => {
    const headers = { cookie, "content-type": "application/json", "content-length": 2 ** 20 };
    const sending = request(`${url}catalogue/${route}`, { method: "POST", headers }).on("error", () => {});
    onTestFinished(() => void sending.destroy());
    sending.write("x".repeat(2 ** 20 - 1));
    // The server may close the connection before the answer has been read.
    return once(sending, "response").then(
      ([{ statusCode }]) => statusCode,
      () => "closed",
    );
  };
  expect([413, "closed"]).toContain(await stall("sign-in"));
  expect([401, "closed"]).toContain(await stall("preview"));
  expect([408, 503, "closed"]).toContain(await Promise.race([1, 2, 3, 4].map(() => stall("preview", cookie))));
  expect((await visitorAt(url).post("sign-in", { key: "x".repeat(20_000) })).status).toBe(413);
});

test("signing out ends that session, also for a copy of its cookie", async () => {
  const [leaving, staying] = [await withKey(url, key), await withKey(url, key)];
  await leaving.post("sign-out", {});
  expect([(await leaving.get("contents")).status, (await staying.get("contents")).status]).toEqual([401, 200]);
});

test("no other site can post, frame it or rebind its name, and no cache keeps an answer", async () => {
  const foreign = [{ origin: "http://127.0.0.1:1" }, { origin: "null" }, { "sec-fetch-site": "same-site" }];
  for (const route of ["sign-in", "sign-out", "preview"]) {
    for (const headers of foreign) expect((await ada.post(route, { key }, headers)).status).toBe(403);
    expect((await ada.post(route, { key }, { "content-type": "text/plain" })).status).toBe(415);
  }
  const policy = (await fetch(url)).headers.get("content-security-policy");
  expect(policy).toMatch(/^default-src 'none'; script-src 'self';.* frame-ancestors 'none'/);
  expect((await ada.get("contents")).headers.get("cache-control")).toBe("no-store");
  const [rebound] = await once(get(url, { headers: { host: "rebound.example" } }), "response");
  expect(rebound.destroy().statusCode).toBe(403);
});

test("a cookie does not show its key, and is worthless once it is changed", async () => {
  const [name, value] = ada.cookie.split("=");
  expect(Buffer.from(value, "base64url").includes(key)).toBe(false);
  const isRefused = fc.asyncProperty(
    fc.nat(value.length - 1),
    fc.constantFrom("", "A", "%", "é", "--"),
    async (at, put) => {
      const changed = value.slice(0, at) + put + value.slice(at + 1);
      expect((await visitorAt(url, `${name}=${changed}`).get("contents")).status).toBe(changed === value ? 200 : 401);
    },
  );
  await fc.assert(isRefused, { seed: 1, numRuns: 40 });
});

inBrowser("a key", () => {
  test("signs in, also on a phone, until it is removed", async () => {
    const [own, { page, rows, button, field, pick, messages }] = await Promise.all([
      addKey("bob"),
      openPage(url, { viewport: { width: 360, height: 700 } }),
    ]);
    await field("Key").fill("wrong");
    await page.keyboard.press("Enter");
    await expectTexts(page.getByRole("alert")).toEqual(["This server has no such key."]);
    await field("Key").fill(` ${own} `);
    await expect.poll(async () => (await withKey(url, own)).cookie).not.toBe("");
    await button("Sign in with a key").click();
    await expectTexts(rows).toContain("deploy");
    await pick("Code review");
    await messages.waitFor();

    const bob = await withKey(url, own);
    await space.run(["keys", "remove", "bob", "--keys", "keys.json"]);
    await expect.poll(async () => (await bob.get("contents")).status).toBe(401);
    await field("diff").fill("x");
    await button("Sign in with a key").waitFor();
    expect(await rows.count()).toBe(0);
  });
});
