import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { unzipSync } from "fflate";
import { beforeAll, expect, test } from "vitest";
import { project, untilFileEnds } from "../cli/run.js";
import { skill } from "../files/support.js";
import { startAuthorizationServer } from "../support/authorization.js";
import { expectTexts, inBrowser, openPage } from "../support/browser.js";
import { addKeys, openAtIssuer, openWithKey, SECRET, serveCatalogue, startBalancer, withKey } from "./serve.js";

const LIBRARY = {
  "lib/cuecard.yaml": `name: acme
usage: true
sources:
  team: { path: team, public: true, restrict: { skills/pdf/pay.md: { roles: [hr] } } }
  people: { path: people, roles: [hr] }
  extras: { path: extras, public: true, optional: true }
`,
  "lib/team/commands/review.md": "Review it",
  "lib/team/skills/pdf/SKILL.md": skill("pdf"),
  "lib/team/skills/pdf/forms/é.md": "Forms",
  "lib/team/skills/pdf/pay.md": "Salaries",
  "lib/people/skills/hire/SKILL.md": "---\nname: hire\ndescription: Hire\nhooks: { Stop: [] }\n---\nAsk well",
  "lib/extras/joke.md": "Tell a joke",
};
const PHONE = { viewport: { width: 340, height: 640 } };

const cleanUp = untilFileEnds();
let space;
let url: string;
let issuer: string;
let keyed: string;
let keys: Record<string, string>;

// Two replicas with an issuer, which take turns at every request, and a server with keys.
beforeAll(async () => {
  space = project(LIBRARY, cleanUp);
  const replicas = [];
  [url, { issuer }, keys] = await Promise.all([
    startBalancer(replicas, cleanUp),
    startAuthorizationServer({ ada: [], bob: [], eve: [], root: ["admin"] }, { cleanUp }),
    addKeys(space, { kim: "engineer", hana: "hr", root: "admin" }),
  ]);
  const flags = ["lib", "--oauth-issuer", issuer, "--oauth-resource", `${url}mcp`, "--oauth-scopes", "prompts"];
  flags.push("--data", "data", "--admin-roles", "admin");
  const [withKeys, ...withIssuer] = await Promise.all([
    serveCatalogue(space, ["lib", "--keys", "keys.json", "--admin-roles", "admin"]),
    ...[1, 2].map(() => serveCatalogue(space, flags, SECRET)),
  ]);
  keyed = withKeys.url;
  replicas.push(...withIssuer.map((replica) => replica.url));
});

/** Does what a host does with the lines: it clones the address in them. Gives the files. */
async function subscribe(lines: string) {
  const git = (...args: string[]) =>
    promisify(execFile)("git", args, { cwd: space.cwd, env: { PATH: process.env.PATH, HOME: space.cwd } });
  const folder = crypto.randomUUID();
  await git("clone", /http:[^\s']+\.git/.exec(lines)[0], folder);
  return (await git("-C", folder, "ls-files")).stdout;
}

async function connectAs(login: string, host: string, options = {}) {
  const opened = await openAtIssuer(url, issuer, login, options);
  await opened.page.getByRole("link", { name: "Connect your host" }).click();
  await opened.page.getByLabel(host).check();
  await opened.button("Make my key").first().click();
  await opened.button("Copy the lines").click();
  await expect.poll(opened.clipboard).toContain("@127.0.0.1");
  return { ...opened, lines: await opened.clipboard(), status: opened.page.locator("main").getByRole("status") };
}

inBrowser("the way in", () => {
  test("leads from the sign-in to lines that bring the library, and says when the host has connected", async () => {
    const { page, lines, status, tab, button, clipboard } = await connectAs("ada", "Claude Code");
    expect(lines).toContain("claude plugin install");
    await expectTexts(status).toEqual(["Waiting for Claude Code…"]);
    const files = await subscribe(lines);
    expect(files).toContain("review.md");
    expect(files).not.toMatch(/pay|hire/);
    await expectTexts(status).toEqual(["Claude Code has connected."]);

    await expectTexts(page.locator("tbody td:nth-child(3)")).toEqual([expect.stringMatching(/just now|ago/)]);

    const [, key] = /Bearer ([\w-]+)/.exec(lines);
    await tab("Windows");
    await button("Copy the lines").click();
    await expect.poll(clipboard).toMatch(new RegExp(`^& \\{.*Bearer ${key}`, "s"));
    await page.locator("summary", { hasText: "extras" }).click();
    await button("Copy the lines for extras").click();
    await expect.poll(clipboard).toContain("extras@acme");

    await page.getByText("That is kept for 90 days").waitFor();
    await page.getByText("Your host reports which").waitFor();
    expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage, location.href]))).not.toContain(key);
  });

  test("works on a phone, where the key can be ended too, which empties the host", async () => {
    const { page, lines, button } = await connectAs("bob", "Gemini CLI", PHONE);
    expect(await subscribe(lines)).toContain("review");
    await page.locator("summary", { hasText: "extras" }).click();
    await button("End your key for Gemini CLI").click();
    expect(await page.locator("main").evaluate((it) => it.scrollWidth)).toBe(340);
    await button("End the key").click();
    await button("Make my key").first().waitFor();
    await expectTexts(page.getByRole("rowheader")).toEqual([]);
    expect(await subscribe(lines)).not.toContain("review");
  });

  test("an admin finds anybody's key, and ends it", async () => {
    const { lines } = await connectAs("eve", "Codex");
    const { page, button, tab } = await openAtIssuer(url, issuer, "root");
    await page.getByRole("link", { name: "Admin" }).click();
    await tab("Keys");
    await page.getByLabel("Find a person").fill("EVE");
    await expectTexts(page.getByRole("rowheader")).toEqual([expect.stringContaining("eve")]);
    await button(/^End the key of eve/).click();
    await button("End the key").click();
    await page.getByText("Nobody matches").waitFor();
    expect(await subscribe(lines)).not.toContain("review");
  });

  test("with a key of their own, the lines have it, and an admin sees what their host took", async () => {
    const { page, button, clipboard } = await openWithKey(`${keyed}?page=connect`, keys.kim);
    await page.getByLabel("Copilot CLI").check();
    const status = page.locator("main").getByRole("status");
    await page.waitForResponse(/deliveries/);
    await button("Copy the lines").click();
    await expect.poll(clipboard).toContain(keys.kim);
    await expectTexts(status).toEqual([expect.stringMatching(/^Waiting/)]);
    await subscribe(await clipboard());
    await expectTexts(status).toEqual([expect.stringMatching(/Copilot CLI has connected/)]);

    await page.getByLabel("Cursor").check();
    await expectTexts(page.locator("main pre")).toEqual([
      expect.stringContaining(`"Bearer ${keys.kim}"`),
      expect.stringContaining(`CUECARD_TOKEN=${keys.kim}\ncuecard sync ${keyed}mcp --for cursor`),
      expect.stringContaining("--for cursor --with extras"),
    ]);
    await page.getByLabel("Claude Desktop").check();
    await page.getByText("Claude Desktop cannot send a key").waitFor();

    const admin = await openWithKey(`${keyed}?admin=people`, keys.root);
    await admin.button(/^What kim had/).click();
    await expectTexts(admin.page.locator(".holdings li")).toEqual([expect.stringMatching(/^From .* UTC The folder/)]);
    expect((await (await withKey(keyed, keys.kim)).get("people")).status).toBe(400);
    expect(await (await withKey(keyed, keys.hana)).json("deliveries")).toEqual([]);
  });

  test("where the server can make no key, the host signs in by itself, and the page says what it then lacks", async () => {
    const replicas = [];
    const url = await startBalancer(replicas, cleanUp);
    const flags = ["lib", "--oauth-issuer", issuer, "--oauth-resource", `${url}mcp`, "--oauth-scopes", "prompts"];
    replicas.push((await serveCatalogue(space, flags)).url);
    const { page } = await openAtIssuer(`${url}?page=connect`, issuer, "ada");
    await page.getByLabel("Claude Code").check();
    await expectTexts(page.locator("main pre")).toEqual([
      `claude mcp add --transport http acme ${url}mcp --scope user`,
      expect.stringContaining(`cuecard sync ${url}mcp --for claude`),
      expect.stringContaining("--for claude --with extras"),
    ]);
    await page.getByText("only the prompts and skills").waitFor();
  });

  test("where nobody signs in, the lines have no key", async () => {
    const open = await serveCatalogue(space, ["lib"]);
    const { page } = await openPage(`${open.url}?page=connect`);
    await page.getByLabel("Claude Code").check();
    expect(await subscribe(await page.locator("main pre").first().textContent())).toContain("review.md");
    expect(await page.getByText(/your key|Waiting for/i).count()).toBe(0);
  });

  test("a skill's zip has the files that the visitor may see", async () => {
    const { page, button } = await openWithKey(`${keyed}?skill=team.pdf`, keys.kim);
    const [download] = await Promise.all([page.waitForEvent("download"), button("Download zip").click()]);
    const files = unzipSync(readFileSync(await download.path()));
    expect(Object.keys(files)).toEqual(["pdf/SKILL.md", "pdf/forms/é.md"]);
    expect(Buffer.from(files["pdf/SKILL.md"]).toString()).toBe(skill("pdf"));

    const [kim, hana] = await Promise.all([keys.kim, keys.hana].map((key) => withKey(keyed, key)));
    const whole = unzipSync(new Uint8Array(await (await hana.get("zip", { name: "team.pdf" })).arrayBuffer()));
    expect(Object.keys(whole)).toContain("pdf/pay.md");
    const hire = unzipSync(new Uint8Array(await (await hana.get("zip", { name: "people.hire" })).arrayBuffer()));
    expect(Buffer.from(hire["hire/SKILL.md"]).toString()).toMatch(/^(?!.*hooks).*Ask well/s);
    for (const name of ["people.hire", "team.review", "absent"])
      expect((await kim.get("zip", { name })).status).toBe(404);
  });
});
