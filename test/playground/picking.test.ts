import { expect, test } from "vitest";
import { expectTexts, inBrowser } from "../support/browser.js";
import { openPlayground, playground, serverModule, sharedDev, startDev } from "./dev.js";

const library = {
  "prompts/deploy.md": "---\ndescription: Ship a release\n---\nDeploy it.\n",
  "prompts/release-notes.md": "Write the notes for $ARGUMENTS\n",
  "prompts/review.md": "---\ntitle: Code review\n---\nReview it.\n",
  "prompts/papers/summarize_paper.md": "A paper",
  "prompts/summarize.md": "---\ntitle: Résumé\ntags: [writing]\n---\nAnything",
};
const dev = sharedDev(library);

inBrowser("picking", () => {
  test("one click shows a prompt and its file, and the URL keeps it", async () => {
    const { page, pick, messages, tab } = await openPlayground(dev());
    await pick("Code review");
    await expectTexts(messages).toEqual([expect.stringContaining("Review it.")]);
    expect(page.url()).toMatch(/\?prompt=review$/);

    await pick("deploy");
    await expectTexts(messages).toEqual([expect.stringContaining("Deploy it.")]);
    await page.goBack();
    await page.reload();
    await expectTexts(messages).toEqual([expect.stringContaining("Review it.")]);
    await expectTexts(page.locator(".item-source code")).toEqual([expect.stringContaining("prompts/review.md")]);
    await tab("Source");
    await expectTexts(page.locator(".source code")).toEqual(["---", "title: Code review", "---", "Review it."]);
  });

  test("the keyboard alone searches, picks and fills in", async () => {
    const { page, rows, messages } = await openPlayground(dev());
    await expectTexts(rows).toHaveLength(5);
    await page.keyboard.type("release");
    await expectTexts(rows).toEqual(["release-notes", "deploy"]);
    await page.keyboard.press("ArrowDown");
    await expectTexts(messages).toEqual([expect.stringContaining("Write the notes")]);
    await page.keyboard.press("Enter");
    await page.keyboard.type("v2/beta");
    await expectTexts(messages).toEqual([expect.stringContaining("Write the notes for v2/beta")]);

    await page.keyboard.press("Control+k");
    await page.keyboard.type("nothing like it");
    await page.getByText("No prompts match").waitFor();
  });

  test("Enter opens the best match, and search ignores accents and finds paths and tags", async () => {
    const { page, rows, messages } = await openPlayground(dev(), "?prompt=summarize_paper");
    await expectTexts(messages).toEqual(["A paper"]);
    await page.getByRole("searchbox").fill("summarize");
    await page.keyboard.press("Enter");
    await expectTexts(messages).toEqual(["Anything"]);
    for (const [query, found] of [
      ["resume", "Résumé"],
      ["papers/", "summarize_paper"],
      ["writing", "Résumé"],
      ["déploy", "deploy"],
    ]) {
      await page.getByRole("searchbox").fill(query);
      await expectTexts(rows).toEqual([found]);
    }
  });

  test("of 10,000 prompts in pages, only those in sight are drawn, and any can be reached", async () => {
    const body = "for (let n = 0; n < 10000; n++) server.prompt({ name: `p${n}` }, () => `Text ${n}`);";
    const files = { "server.js": serverModule(body, "pageSize: 3000") };
    const { page, rows, messages, pick } = await playground(files, "server.js", "?prompt=p7000");
    await expectTexts(messages).toEqual(["Text 7000"]);
    await expectTexts(rows).toContain("p7000");
    expect(await rows.count()).toBeLessThan(40);
    await page.locator(".item-list").evaluate((list) => list.scrollTo(0, list.scrollHeight));
    await pick("p9999");
    await expectTexts(messages).toEqual(["Text 9999"]);
  });

  test("a name that no header can carry as it is still works", async () => {
    const files = { "server.js": serverModule('server.prompt({ name: "résumé&漢=1" }, () => "Found");') };
    const { pick, messages, page } = await playground(files, "server.js");
    await pick("résumé&漢=1");
    await page.reload();
    await expectTexts(messages).toEqual(["Found"]);
  });

  test("a narrow window shows the list or the prompt, and only its panes scroll", async () => {
    const { page, pick, field, messages, button } = await openPlayground(dev(), "", {
      viewport: { width: 360, height: 700 },
    });
    await pick("release-notes");
    await field("input").fill("A long line. ".repeat(500));
    await expectTexts(messages).toEqual([expect.stringContaining("A long line.")]);
    expect(await page.getByRole("navigation").isVisible()).toBe(false);
    expect(await page.locator("html").evaluate((it) => [it.scrollWidth, it.scrollHeight])).toEqual([360, 700]);
    await button("Back to the list").click();
    await page.getByRole("navigation").waitFor();
  });

  test("in a narrow window the keys move through the list, open a prompt, and come back", async () => {
    const files = { "prompts/a.md": "A", "prompts/b.md": "B $ARGUMENTS", "prompts/c.md": "C" };
    const viewport = { width: 600, height: 700 };
    const { page, rows, messages } = await openPlayground(startDev(files), "", { viewport });
    await expectTexts(rows).toEqual(["a", "b", "c"]);
    const press = async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await press("ArrowDown", "ArrowDown");
    await expectTexts(page.locator("#items [aria-selected=true] b")).toEqual(["b"]);
    await press("Enter");
    await messages.waitFor();
    await page.locator("main:focus").waitFor();
    await press("Enter", "x");
    await expectTexts(messages).toEqual(["B x"]);
    await press("Control+k");
    await page.locator("[type=search]:focus").waitFor();
    await press("ArrowDown", "Enter");
    await expectTexts(messages).toEqual(["C"]);
  });

  test("the theme follows the system until it is switched", async () => {
    const { page, button } = await openPlayground(dev(), "", { colorScheme: "dark" });
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const dark = await background();
    await button("Use the light theme").click();
    await page.reload();
    await button("Use the dark theme").waitFor();
    expect(await background()).not.toBe(dark);
  });
});
