import { beforeAll, expect, test } from "vitest";
import { project, untilFileEnds } from "../cli/run.js";
import { expectTexts, inBrowser, openPage } from "../support/browser.js";
import { LIBRARY, MARKUP } from "./library.js";
import { serveCatalogue } from "./serve.js";

const code = `import { completable, MCPServer } from "cuecard";
import { loadPrompts } from "cuecard/files";
import { z } from "zod";
const server = new MCPServer({ name: "acme", version: "1.0.0" });
await loadPrompts(server, "lib");
let calls = 0;
const id = completable(z.string(), () => ["Call " + ++calls]);
server.prompt({ name: "ticket", schema: z.object({ id }) }, ({ id }) => "Call " + ++calls + " for " + id);
export default server;`;

const cleanUp = untilFileEnds();
let url: string;
beforeAll(async () => {
  ({ url } = await serveCatalogue(project({ ...LIBRARY, "server.js": code }, cleanUp), ["server.js"]));
});

inBrowser("the pages, where nobody signs in", () => {
  test("search and filters narrow what an unknown caller may see, and the address keeps them", async () => {
    const { page, rows, button } = await openPage(url);
    await expectTexts(rows).toEqual(["ticket", MARKUP, "memo", "pdf", "Code review", "tone"]);
    for (const [filter, value, found] of [
      ["Tag", "writing", ["memo"]],
      ["Owner", "platform", ["Code review"]],
      ["Kind", "skill", ["pdf", "tone"]],
      ["Source", "company", [MARKUP, "memo", "pdf", "Code review", "tone"]],
    ] as const) {
      await page.getByLabel(filter, { exact: true }).selectOption(value);
      await expectTexts(rows).toEqual(found);
      await button("Show all").click();
    }
    await page.getByRole("link", { name: /^quality/ }).click();
    await page.getByRole("searchbox").fill("platform");
    await page.reload();
    await expectTexts(rows).toEqual(["Code review"]);
  });

  test("the keyboard alone finds a prompt and fills it in, and its text and link can be copied", async () => {
    const { page, rows, messages, button, clipboard } = await openPage(url);
    await expectTexts(rows).toContain("memo");
    await page.keyboard.type("revi");
    await page.keyboard.press("Enter");
    await expectTexts(messages).toEqual(["Review ‹diff›"]);
    await page.keyboard.press("Enter");
    await page.keyboard.type("this");
    await expectTexts(messages).toEqual(["Review this"]);
    await button("Copy all text").press("Enter");
    await expect.poll(clipboard).toBe("Review this");
    await button("Copy a link to this page").press("Enter");
    await expect.poll(clipboard).toBe(`${url}?prompt=review`);
  });

  test("a prompt in code runs only when it is asked to", async () => {
    const { page, field, button, messages } = await openPage(`${url}?prompt=ticket`);
    await page.getByRole("heading", { name: "This prompt runs code on the server" }).waitFor();
    await button("Run").click();
    await expectTexts(page.locator(".field-error")).toEqual(["Required"]);
    await field("id").pressSequentially("42", { delay: 50 });
    await button("Run").click();
    await expectTexts(messages).toEqual(["Call 1 for 42"]);
  });

  test("markup stays text on every tab", async () => {
    const { page, tab } = await openPage(`${url}?prompt=markup`);
    await expectTexts(page.getByRole("heading", { level: 1 })).toEqual([MARKUP]);
    for (const name of ["Try it", "Markdown", "Files"]) {
      await tab(name);
      await page.locator(".result-body").getByText("<script>").waitFor();
      expect(await page.locator("body").locator("script, [src*=planted], [href^=javascript]").count()).toBe(0);
    }
    expect(await page.title()).toBe(`${MARKUP} · acme`);
  });

  test("a skill that only the model picks has its files, and no form", async () => {
    const { page } = await openPage(`${url}?skill=tone`);
    await expectTexts(page.locator("main pre")).toEqual([LIBRARY["lib/company/tone/SKILL.md"]]);
    await expectTexts(page.getByRole("tab")).toEqual(["Files", "History", "Use in your host"]);
  });

  test("each host has its own way to use a prompt", async () => {
    const { page } = await openPage(`${url}?prompt=memo&tab=use`);
    await page.getByLabel("Codex").check();
    await expectTexts(page.locator("main pre")).toEqual(["Use the prompt memo"]);
    await page.getByLabel("Claude Code").check();
    await expectTexts(page.locator("main pre")).toEqual(["memo"]);

    await page.getByRole("link", { name: "connect Claude Code" }).click();
    // The library has a broken file.
    await page.getByText("An error withholds a part of the library").waitFor();
    await expectTexts(page.locator("main pre")).toContain(
      `claude mcp add --transport http acme ${url}mcp --scope user`,
    );
    expect(await page.getByText(/your key|What is recorded/i).count()).toBe(0);
  });

  test("on a phone, it shows the list or one page, and nothing is wider than the screen", async () => {
    const { page, pick, tab } = await openPage(url, { viewport: { width: 340, height: 640 } });
    await pick("Code review");
    for (const name of ["Try it", "Files", "History", "Use in your host"]) {
      await tab(name);
      await page.locator(".loading").waitFor({ state: "detached" });
      expect(await page.locator("html").evaluate((it) => [it.scrollWidth, it.scrollHeight])).toEqual([340, 640]);
      expect(await page.locator("main").evaluate((it) => it.scrollWidth)).toBe(340);
    }
    expect(await page.getByRole("navigation", { name: "Library" }).isVisible()).toBe(false);
    await page.getByRole("link", { name: "Back to the list" }).click();
    await page.getByRole("searchbox").waitFor();
  });
});
