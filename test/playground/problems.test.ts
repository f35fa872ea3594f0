import { expect, test } from "vitest";
import { expectTexts, inBrowser } from "../support/browser.js";
import { playground, serverModule } from "./dev.js";

const rendering = '---\narguments:\n  name: {}\n---\n{{ name }}{% render "style" %}';
const library = { "prompts/a.md": rendering, "prompts/b.md": rendering, "prompts/_partials/style.md": "Be brief" };
const loading = serverModule('import { loadPrompts } from "cuecard/files";\nawait loadPrompts(server, "prompts");');
const saying = (text: string, before = "") =>
  serverModule(`${before}\nserver.prompt({ name: "say" }, () => "${text}");`);

inBrowser("problems", () => {
  test.for(["prompts", "server.js"])("under %s, a broken partial stands above its prompt, once", async (target) => {
    const { page, write, messages, button } = await playground(
      { ...library, "server.js": loading },
      target,
      "?prompt=a",
    );
    await expectTexts(messages).toEqual(["Be brief"]);
    write("prompts/_partials/style.md", "Be kind");
    await expectTexts(messages).toEqual(["Be kind"]);

    write("prompts/_partials/style.md", "One\n{% if %}");
    await button(/^\d problems?$/).waitFor();
    await expectTexts(page.locator("main .problems .place")).toEqual(["prompts/_partials/style.md:2"]);
    await page.locator("main .problems button").click();
    await expectTexts(page.locator(".source .marked code")).toEqual(["{% if %}"]);

    // The same problem at the same line, so nothing is announced.
    write("prompts/_partials/style.md", "Two\n{% if %}");
    await expectTexts(page.locator(".source code")).toEqual(["Two", "{% if %}"]);
    write("prompts/_partials/style.md", "Mended");
    await button("No problems").waitFor();
    await expectTexts(page.locator(".source code")).toEqual(["Mended"]);
  });

  test("a file that never loaded opens at its problem's line", async () => {
    const broken = `---\narguments:\n  name: {}\n---\n${"Text\n".repeat(200)}{{ nmae }}`;
    const { page, button } = await playground({ "prompts/a.md": broken }, "prompts", "?prompt=a");
    await expectTexts(page.locator("main .problems .place")).toEqual(["prompts/a.md:205"]);
    await button("1 problem").click();
    await page.locator("dialog .problems button").click();
    await expectTexts(page.locator(".source .marked code")).toEqual(["{{ nmae }}"]);
    await expect.poll(async () => (await page.locator(".marked").boundingBox()).y).toBeLessThan(700);

    await page.locator(".result-body").evaluate((pane) => pane.scrollTo(0, 0));
    await button("1 problem").click();
    await page.locator("dialog .problems button").click();
    await expect.poll(async () => (await page.locator(".marked").boundingBox()).y).toBeLessThan(700);
  });

  test("a library that serves nothing says why, and offers no first prompt", async () => {
    const { page, write, rows } = await playground({ "prompts/explain.md": "---\narguments: [\n---\nMine" });
    const places = page.locator("main .problems .place");
    await expectTexts(places).toEqual([expect.stringContaining("explain.md")]);
    write("prompts/explain.md", "Mine");
    await expectTexts(rows).toEqual(["explain"]);
    write("prompts/cuecard.yaml", "sources: [");
    await expectTexts(places).toContainEqual(expect.stringContaining("cuecard.yaml"));
    expect(await page.locator(".starter").count()).toBe(0);
  });

  test("list middleware that throws shows its error and line", async () => {
    const throwing = saying("Hi", 'server.use("prompts/list", () => { throw new Error("No database"); });');
    const { page } = await playground({ "server.js": throwing }, "server.js");
    await expectTexts(page.locator(".banner .cause .failure > :is(.place, pre)")).toEqual([
      "server.js:4",
      "No database",
    ]);
  });

  test("a builder's prompt with too few arguments is an error here, in check and in serve", async () => {
    const short = serverModule('server.mapPrompt("pair", (a, b) => a + b).withArgs(["a"]);');
    const { page, run } = await playground({ "server.js": short }, "server.js");
    const message = expect.stringContaining("its handler takes 2 parameters");
    await expectTexts(page.locator(".banner .failure > :is(.place, pre)")).toEqual(["server.js:4", message]);
    expect(await run(["check", "server.js"])).toMatchObject({ code: 1, stdout: message });
    expect(await run(["serve", "server.js"])).toMatchObject({ code: 1, stderr: message });
  });

  test("a failed load shows whole, with its causes, and dev stays whatever the module does", async () => {
    const { page, write, messages } = await playground({ "server.js": saying("Hi") }, "server.js", "?prompt=say");
    const failure = page.locator(".banner .failure > :is(.place, pre)");
    await expectTexts(messages).toEqual(["Hi"]);

    write("server.js", saying("", 'throw new Error("[\\n  bad\\n]", { cause: new Error("No database") });'));
    await expectTexts(failure).toEqual(["server.js:4", "[\n  bad\n]\nCaused by: No database"]);
    expect(await page.locator("main .problems").count()).toBe(0);
    write("server.js", saying("", "process.exit(3);"));
    await expectTexts(failure).toEqual(["server.js:4", expect.stringContaining("process.exit(3)")]);
    write("server.js", saying("", 'throw "Plain text";'));
    await expectTexts(failure).toEqual(["server.js", "Plain text"]);
    await expectTexts(messages).toEqual(["Hi"]);

    write("server.js", saying("Bye", "setTimeout(() => process.exit(), 50);"));
    await expectTexts(failure).toEqual(["server.js:4", expect.stringContaining("process.exit()")]);
    await expectTexts(messages).toEqual(["Bye"]);
  });

  test("a top-level await that hangs is reported, and the save that mends it gets through", async () => {
    const hanging = saying("", "await new Promise(() => {});");
    const { page, write, messages } = await playground({ "server.js": hanging }, "server.js", "?prompt=say");
    await page.getByText("The code has not finished loading").waitFor();
    write("server.js", saying("Mended"));
    await expectTexts(messages).toEqual(["Mended"]);
    expect(await page.locator(".banner").count()).toBe(0);
  });

  test.for(["server.js", "server.ts"])("%s reloads when a file that it wanted comes", async (entry) => {
    const wants = `import "${entry.endsWith("ts") ? "./lib/deep/word" : "./lib/deep/word.js"}";
import { readFileSync } from "node:fs";
import { loadPrompts } from "cuecard/files";
readFileSync("settings/team.yaml");
await loadPrompts(server, "library");`;
    const { page, write, rows } = await playground({ [entry]: saying("Hi", wants) }, entry);
    const failure = page.locator(".banner .failure > pre");
    await expectTexts(failure).toEqual([expect.stringContaining("deep/word")]);
    write("lib/deep/word.js", "export {};");
    await expectTexts(failure).toEqual([expect.stringContaining("team.yaml")]);
    write("settings/team.yaml", "");
    await expectTexts(failure).toEqual([expect.stringContaining("no folder")]);
    write("library/cuecard.yaml", "sauces: {}");
    await expectTexts(failure).toEqual([expect.stringContaining("sauces")]);
    write("library/cuecard.yaml", "name: team");
    await expectTexts(rows).toEqual(["say"]);
  });
});
