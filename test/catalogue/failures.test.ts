import { beforeAll, expect, onTestFinished, test } from "vitest";
import { project, untilFileEnds } from "../cli/run.js";
import { expectTexts, inBrowser, openPage } from "../support/browser.js";
import { LIBRARY } from "./library.js";
import { addKeys, openWithKey, serveCatalogue } from "./serve.js";

const files = {
  ...LIBRARY,
  "lib/company/count.md": `---
owner: [people, finance]
tags: [Writing, support]
arguments:
  n: { type: integer }
  idle: {}
---
Count to {{ n }}`,
};
const cleanUp = untilFileEnds();
let space;
let url: string;
let keys: Record<string, string>;
beforeAll(async () => {
  space = project(files, cleanUp);
  keys = await addKeys(space, { ada: "engineer", sam: "security", root: "admin" });
  ({ url } = await serveCatalogue(space, ["lib", "--keys", "keys.json", "--admin-roles", "admin"]));
});

/** Cuts the page off from one of the catalogue's routes, until the function that it gives is called. */
async function cutOff(page, route: string) {
  await page.route(`**/catalogue/${route}`, (request) => request.abort());
  const mend = () => page.unrouteAll();
  onTestFinished(mend);
  return mend;
}

inBrowser("when something fails", () => {
  test("a session ends, and the next person at that tab finds an empty form", async () => {
    const { page, field, messages, button } = await openWithKey(`${url}?prompt=review`, keys.ada);
    for (const [key, shown] of [
      [keys.ada, "Review secret"],
      [keys.sam, "Review ‹diff›"],
    ]) {
      await field("diff").fill("secret");
      await page.context().clearCookies();
      await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
      await page.getByLabel("Key").fill(key);
      await button("Sign in with a key").click();
      await expect.poll(() => messages.allTextContents().catch(() => [])).toEqual([shown]);
    }
  });

  test("the preview returns with the connection", async () => {
    const { page, field, messages } = await openWithKey(`${url}?prompt=review`, keys.ada);
    await messages.waitFor();
    const mend = await cutOff(page, "*");
    await field("diff").fill("this");
    await page.locator(".banner").waitFor();
    await expectTexts(page.locator(".error-card p")).toEqual(["The server cannot be reached."]);
    await mend();
    await page.locator(".banner").getByText("Try again").click();
    await expectTexts(messages).toEqual(["Review this"]);
  });

  test("a sign-out that fails says so, and can be tried again", async () => {
    const { page, button } = await openWithKey(url, keys.ada);
    const mend = await cutOff(page, "sign-out");
    await button("Signed in as ada").click();
    await button("Sign out").click();
    await expectTexts(page.getByRole("alert")).toEqual(["You are still signed in. The server cannot be reached."]);
    await mend();
    await button("Sign out").click();
    await page.getByLabel("Key").waitFor();
  });

  test("an alias that cannot be looked up is not called removed", async () => {
    const { page, button } = await openWithKey(url, keys.ada);
    const mend = await cutOff(page, "card?*");
    await page.goto(`${url}?prompt=audit`);
    await page.getByRole("heading", { name: "This could not be shown" }).waitFor();
    await mend();
    await button("Try again").click();
    await page.getByRole("heading", { name: "Code review" }).waitFor();
  });

  test("a period that cannot be read does not show another's figures", async () => {
    const { page, button, tab } = await openWithKey(`${url}?admin=usage`, keys.root);
    const dates = page.getByText(/ to .*, in UTC/);
    const month = await dates.textContent();
    const mend = await cutOff(page, "usage?*");
    await tab("7 days");
    await page.getByRole("heading", { name: "This could not be shown" }).waitFor();
    expect(await dates.count()).toBe(0);
    await mend();
    await button("Try again").click();
    expect(await dates.textContent()).not.toBe(month);
  });

  test("a mistyped number gets plain words at its field", async () => {
    const { page, field } = await openWithKey(`${url}?prompt=count`, keys.ada);
    await field("n").fill("ten");
    await expectTexts(page.getByRole("alert")).toEqual(["Must be an integer"]);
    await page.getByText("Correct n to see the result.").waitFor();
  });

  test("a rate limit gets plain words, and passes by itself", async () => {
    const limited = await serveCatalogue(project({ "lib/echo.md": "Say $ARGUMENTS" }), ["lib", "--rate-limit", "4/s"]);
    const { page, messages } = await openPage(`${limited.url}?prompt=echo`);
    const input = page.locator(".field textarea");
    const limit = page.locator(".error-card .role");
    await expect.poll(() => input.press("x").then(() => limit.allTextContents())).toEqual(["Too many requests"]);
    await expectTexts(messages).toEqual([`Say ${await input.inputValue()}`]);
  });
});

inBrowser("a library as people write it", () => {
  test("a tag is found with its #, in any case, and each owner is one", async () => {
    const { page, rows } = await openWithKey(url, keys.ada);
    await page.getByRole("searchbox").fill("#support");
    await expectTexts(rows).toEqual(["count"]);
    await page.goto(`${url}?tag=Writing`);
    await expectTexts(rows).toEqual(["count", "memo"]);
    await page.goto(`${url}?owner=people`);
    await expectTexts(rows).toEqual(["count", "memo"]);
    await expectTexts(page.getByLabel("Owner", { exact: true }).locator("option")).toContain("finance");
  });

  test("the admin of a folder sees what check finds, and why there is no release", async () => {
    const { page } = await openWithKey(`${url}?admin=status`, keys.root);
    const { problems } = JSON.parse((await space.run(["check", "lib", "--json"])).stdout);
    const places = problems.map(({ file, line }) => `${file.replace("lib/", "")}:${line}`);
    expect(places).toContain("company/count.md:6");
    await expect
      .poll(async () => (await page.locator(".problems .place").allTextContents()).sort())
      .toEqual(places.sort());
    await page.getByText("There is no release").waitFor();
  });
});
