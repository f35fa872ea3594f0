import { join } from "node:path";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { project, untilFileEnds } from "../cli/run.js";
import { hostNamed, tracked, travelTo } from "../operations/support.js";
import { signIn, startAuthorizationServer } from "../support/authorization.js";
import { expectTexts, inBrowser, openPage, type PageOptions } from "../support/browser.js";
import { LIBRARY, MARKUP } from "./library.js";
import { cookiesOf, openAtIssuer, SECRET, serveCatalogue, startBalancer, visitorAt } from "./serve.js";

const roles = {
  ada: ["engineer"],
  sam: ["security"],
  root: ["admin"],
  brief: [],
  many: Array.from({ length: 200 }, (_, index) => `a-group-with-a-name-${index}`),
};
const cleanUp = untilFileEnds();
let url: string;
let issuer: string;
let briefTokens = 0;
const space = project(LIBRARY, cleanUp);

// Two replicas, which take turns at every request.
beforeAll(async () => {
  const replicas = [];
  const ttl = { AccessToken: (_, { accountId }) => (accountId === "brief" && ++briefTokens === 1 ? 3 : 600) };
  [url, { issuer }] = await Promise.all([
    startBalancer(replicas, cleanUp),
    startAuthorizationServer(roles, { cleanUp, ttl }),
  ]);
  const flags = ["lib", "--oauth-issuer", issuer, "--oauth-resource", `${url}mcp`, "--oauth-scopes", "prompts"];
  flags.push("--data", "data", "--admin-roles", "admin");
  for (const replica of await Promise.all([1, 2].map(() => serveCatalogue(space, flags, SECRET))))
    replicas.push(replica.url);
});

const signInAs = (login: string, query = "", options: PageOptions = {}) =>
  openAtIssuer(url + query, issuer, login, options);

for (const browser of ["chromium", "firefox"] as const) {
  inBrowser(
    `the catalogue in ${browser}`,
    () => {
      test("a shared link leads through the issuer to its prompt, which can be tried, and signing out ends it", async () => {
        const { page, rows, field, messages, button, pick, tab } = await signInAs("ada", "?prompt=audit", { browser });
        await expectTexts(page.getByRole("heading", { level: 1 })).toEqual(["Code review"]);
        await expectTexts(rows).toEqual(["deploy", MARKUP, "memo", "pdf", "Code review", "tone"]);
        await field("diff").fill("a - b");
        await expectTexts(messages).toEqual(["Review a - b"]);

        await page.getByRole("searchbox").fill("form");
        await pick("pdf");
        await tab("Files");
        await button(/forms\.md/).click();
        await expectTexts(page.locator("main pre")).toEqual(["All about forms"]);
        await page.getByRole("link", { name: "Connect your host" }).click();
        await page.getByRole("radio", { name: "VS Code" }).check();
        await button("Make my key").first().click();
        await expectTexts(page.locator("main pre")).toContainEqual(expect.stringContaining('"Bearer cuecard_'));
        expect(await page.evaluate(() => document.cookie)).not.toContain("cuecard");

        await button("Signed in as ada").click();
        await button("Sign out").click();
        await page.getByRole("link", { name: "Sign in" }).waitFor();
      });
    },
    browser,
  );
}

inBrowser("another visitor", () => {
  test("sees another library, in which a restricted prompt is like an unknown one", async () => {
    const { page, rows } = await signInAs("sam");
    await expectTexts(rows).toEqual([MARKUP, "memo", "pdf", "Code review", "security.triage", "tone"]);
    const seen = [];
    for (const name of ["deploy", "absent"]) {
      await page.goto(`${url}?prompt=${name}`);
      await page.getByRole("heading", { name: "Nothing is here" }).waitFor();
      seen.push((await page.content()).replaceAll(name, "NAME"));
    }
    expect(seen[0]).toBe(seen[1]);

    expect(await page.getByRole("link", { name: "Admin" }).count()).toBe(0);
    for (const route of ["usage", "status"]) {
      const text = await page.evaluate(async (route) => (await fetch(`catalogue/${route}`)).text(), route);
      expect(text).toMatch(/^Only an admin/);
    }
  });

  test("whose token runs out is sent through the issuer, and comes back to what they typed", async () => {
    const { page, field, messages } = await signInAs("brief", "?prompt=review");
    await field("diff").fill("kept");
    await vi.waitFor(
      async () => {
        // As when they come back to the tab.
        await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
        expect(briefTokens).toBe(2);
      },
      { timeout: 20_000, interval: 250 },
    );
    await expect.poll(() => messages.allTextContents().catch(() => [])).toEqual(["Review kept"]);
  });

  test("who is turned away by the issuer is told so", async () => {
    const { page } = await openPage(url, { alsoVisits: issuer });
    await page.getByRole("link", { name: "Sign in" }).click();
    await page.getByRole("link", { name: /Cancel/ }).click();
    await expectTexts(page.getByRole("alert")).toEqual(["Your identity provider did not let you in."]);
  });
});

inBrowser("an admin", () => {
  test("sees yesterday's calls from two replicas, the unused and the problems, and no preview is counted", async () => {
    const yesterday = Date.now() - 86_400_000;
    travelTo(yesterday);
    for (const [host, calls] of [
      ["claude-code", 3],
      ["codex-mcp-client", 2],
    ] as const) {
      const { server } = await tracked({ data: join(space.cwd, "data"), files: LIBRARY });
      const call = hostNamed(host, server);
      for (let made = 0; made < calls; made++) await call("prompts/get", { name: "memo" });
      await server.close();
    }
    vi.useRealTimers();

    const { page, messages, tab, button } = await signInAs("root", "?prompt=review");
    await expectTexts(messages).toEqual(["Review ‹diff›"]);
    await page.getByRole("link", { name: "Admin" }).click();
    const day = new Date(yesterday).toLocaleDateString("en", { day: "numeric", month: "short", timeZone: "UTC" });
    await page.getByRole("listitem", { name: `${day}: 5 uses` }).waitFor();
    await expectTexts(page.locator(".figures dd").first()).toEqual(["5 "]);
    await button("Hosts and versions of memo").click();
    await expectTexts(page.locator("tr [aria-label='By host'] > div")).toEqual(["Claude Code3", "Codex2"]);
    await page.getByText("Previews here are not counted").waitFor();

    await tab("Unused");
    await expectTexts(page.getByRole("rowheader")).toContain("security.triage ");
    await expectTexts(page.locator("tbody a")).toEqual(["markup", "pdf", "review", "tone"]);
    await tab("Status");
    await expectTexts(page.locator(".problems .place")).toEqual(["company/broken.md:5"]);
  });
});

describe("the sign-in", () => {
  async function begin(login: string, page = "") {
    const begun = await visitorAt(url).get("sign-in", { page });
    const callback = await signIn(begun.headers.get("location"), login, "/catalogue/callback");
    return { begun, query: Object.fromEntries(callback.searchParams), browser: visitorAt(url, cookiesOf(begun)) };
  }

  test("uses PKCE, and keeps even a long token in cookies that no script can read", async () => {
    const { begun, query, browser } = await begin("many", "//elsewhere.example");
    expect(new URL(begun.headers.get("location")).searchParams.get("code_challenge_method")).toBe("S256");
    const finished = await browser.get("callback", query);
    expect(new URL(finished.headers.get("location"), finished.url).origin).toBe(new URL(url).origin);

    const lines = finished.headers.getSetCookie().filter((line) => !line.includes("sign-in"));
    expect(lines.length).toBeGreaterThan(1);
    for (const line of lines) {
      expect(line).toMatch(/^__Host-.*; HttpOnly; Secure; SameSite=Strict$/);
      expect(line.length).toBeLessThan(4096);
    }
    expect((await visitorAt(url, cookiesOf(finished)).json("visit")).visitor.roles).toEqual(roles.many);
  });

  test("takes a client that an administrator has registered, and says when there is none", async () => {
    const resource = "https://prompts.example/team/mcp";
    const redirect = "https://prompts.example/team/catalogue/callback";
    const clients = [{ client_id: "pages", client_secret: "hush", redirect_uris: [redirect] }];
    const strict = await startAuthorizationServer(roles, { registration: false, clients });
    const flags = ["lib", "--oauth-issuer", strict.issuer, "--oauth-resource", resource, "--oauth-scopes", "prompts"];
    const [unregistered, registered] = await Promise.all([
      serveCatalogue(space, flags),
      serveCatalogue(space, [...flags, "--catalogue-client-id", "pages"], { CUECARD_CATALOGUE_CLIENT_SECRET: "hush" }),
    ]);
    expect((await visitorAt(unregistered.url).get("sign-in")).headers.get("location")).toBe("../?failed=unavailable");
    await unregistered.until(/--catalogue-client-id/);

    const begun = await visitorAt(registered.url).get("sign-in");
    const callback = await signIn(begun.headers.get("location"), "sam", new URL(redirect).pathname);
    const finished = await visitorAt(registered.url, cookiesOf(begun)).get("callback", callback.searchParams);
    expect(await visitorAt(registered.url, cookiesOf(finished)).names()).toContain("security.triage");
  });

  test("is finished only in the browser that began it", async () => {
    const [first, second] = await Promise.all([begin("ada"), begin("sam")]);
    for (const browser of [visitorAt(url), second.browser]) {
      const response = await browser.get("callback", first.query);
      expect([response.headers.get("location"), cookiesOf(response)]).toEqual(["../?failed=expired", ""]);
    }
  });
});
