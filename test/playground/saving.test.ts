import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectTexts, inBrowser } from "../support/browser.js";
import { playground, serverModule } from "./dev.js";

const greeting = (word: string) => `---\narguments:\n  name: {}\n---\n${word}, {{ name }}`;
const importing = (file: string) =>
  serverModule(`import { word } from "${file}";
server.prompt({ name: "greet", args: [{ name: "name" }] }, ({ name }) => word + ", " + name);`);

inBrowser("saving", () => {
  test("a saved file redraws with the form's values kept, and a broken one shows its problem", async () => {
    const files = { "prompts/greet.md": greeting("Hello") };
    const { page, write, cwd, field, messages, rows, button } = await playground(files, "prompts", "?prompt=greet");
    await field("name").fill("Ada");
    await expectTexts(messages).toEqual(["Hello, Ada"]);
    write("prompts/greet.md", greeting("Welcome"));
    await expectTexts(messages).toEqual(["Welcome, Ada"]);

    write("prompts/greet.md", greeting("{{ nmae }}"));
    await expectTexts(page.locator("main .problems .place")).toEqual(["line 5"]);
    await button("1 problem").click();
    await expectTexts(page.locator("dialog .problems p")).toEqual([expect.stringContaining("nmae")]);
    await expectTexts(page.locator("dialog .place")).toEqual(["prompts/greet.md:5"]);
    await button("Close").click();
    await expectTexts(messages).toEqual(["Welcome, Ada"]);

    write("prompts/other.md", "Other");
    rmSync(join(cwd, "prompts/greet.md"));
    await expectTexts(rows).toEqual(["other"]);
    await page.getByText("No such prompt").waitFor();
    write("prompts/greet.md", greeting("Back"));
    await expectTexts(messages).toEqual(["Back, Ada"]);
    await button("No problems").waitFor();

    // Loading passes over an unused argument; only `check` finds it.
    write("prompts/greet.md", greeting("Back").replace("{{ name }}", "you"));
    await expectTexts(page.locator("main .problems p")).toEqual([expect.stringContaining("'name'")]);
  });

  test.for([
    ["server.ts", "word.ts", "export const word: string = WORD;"],
    ["server.js", "lib/word.js", "export const word = WORD;"],
    ["server.ts", "word.mjs", "export const word = WORD;"],
    ["server.js", "word.cjs", "exports.word = WORD;"],
  ])("%s reloads when %s is saved, in place or by rename", async ([entry, file, code]) => {
    const files = { [entry]: importing(`./${file}`), [file]: code.replace("WORD", '"Hello"') };
    const { write, cwd, field, messages } = await playground(files, entry, "?prompt=greet");
    await field("name").fill("Ada");
    await expectTexts(messages).toEqual(["Hello, Ada"]);
    for (const word of ["Hi", "Hey"]) {
      write("saving.tmp", code.replace("WORD", `"${word}"`));
      renameSync(join(cwd, "saving.tmp"), join(cwd, file));
      await expectTexts(messages).toEqual([`${word}, Ada`]);
    }
    write(entry, importing(`./${file}`).replace('", "', '"! "'));
    await expectTexts(messages).toEqual(["Hey! Ada"]);
  });

  test.for(["ts", "js"])("broken %s code shows its error while the last good version serves", async (type) => {
    const [entry, file] = [`server.${type}`, `word.${type}`];
    const files = { [entry]: importing(`./${file}`), [file]: 'export const word = "Hello";' };
    const { page, write, field, messages } = await playground(files, entry, "?prompt=greet");
    await messages.waitFor();
    write(file, "// A comment\nexport const word: = ;");
    await expectTexts(page.locator(".banner .place")).toEqual([`${file}:2`]);
    await field("name").fill("Ada");
    await expectTexts(messages).toEqual(["Hello, Ada"]);

    write(file, 'export const word = "Mended";');
    await expectTexts(messages).toEqual(["Mended, Ada"]);
    expect(await page.locator(".banner").count()).toBe(0);
  });

  test("a save leaves the view where it is, and the values follow a renamed file", async () => {
    const long = (word: string) => greeting(word) + "\nA line".repeat(300);
    const { page, write, cwd, field, messages } = await playground(
      { "prompts/greet.md": long("Hello") },
      "prompts",
      "?prompt=greet",
    );
    await field("name").fill("Ada");
    await expectTexts(messages).toEqual([expect.stringMatching(/^Hello, Ada/)]);
    const pane = page.locator(".result-body");
    await pane.evaluate((it) => it.scrollTo(0, 2000));
    write("prompts/greet.md", long("Howdy"));
    await expectTexts(messages).toEqual([expect.stringMatching(/^Howdy, Ada/)]);
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
    expect(await pane.evaluate((it) => it.scrollTop)).toBe(2000);

    renameSync(join(cwd, "prompts/greet.md"), join(cwd, "prompts/welcome.md"));
    await page.getByRole("heading", { name: "welcome" }).waitFor();
    await expectTexts(messages).toEqual([expect.stringMatching(/^Howdy, Ada/)]);
  });

  test("the values also follow a file that is renamed while another is open", async () => {
    const files = { "prompts/greet.md": greeting("Hello"), "prompts/other.md": "Other" };
    const { cwd, field, messages, pick } = await playground(files, "prompts", "?prompt=greet");
    await field("name").fill("Ada");
    await pick("other");
    renameSync(join(cwd, "prompts/greet.md"), join(cwd, "prompts/welcome.md"));
    await pick("welcome");
    await expectTexts(messages).toEqual(["Hello, Ada"]);
  });

  test("the prompt files that a module loads are followed too", async () => {
    const code = serverModule('import { loadPrompts } from "cuecard/files";\nawait loadPrompts(server, "prompts");');
    const { write, messages, rows } = await playground(
      { "server.js": code, "prompts/a.md": "One" },
      "server.js",
      "?prompt=a",
    );
    await expectTexts(messages).toEqual(["One"]);
    write("prompts/a.md", "Two");
    await expectTexts(messages).toEqual(["Two"]);
    write("prompts/b.md", "New");
    await expectTexts(rows).toEqual(["a", "b"]);
  });

  test("the example for an empty folder works as it is", async () => {
    const { page, write, pick, messages } = await playground({ "prompts/.keep": "" });
    write("prompts/explain.md", await page.locator(".starter pre").textContent());
    await pick("explain");
    await expectTexts(messages).toEqual(["Explain ‹topic› simply."]);
  });

  test("the page says when the command has stopped, and goes on when it is back", async () => {
    const dev = await playground({ "prompts/greet.md": greeting("Hello") }, "prompts", "?prompt=greet");
    await dev.field("name").fill("Ada");
    await expectTexts(dev.messages).toEqual(["Hello, Ada"]);
    dev.child.kill("SIGINT");
    expect((await dev.ended).code).toBe(0);
    await dev.page.getByText("Disconnected").waitFor();

    dev.write("prompts/greet.md", greeting("Back"));
    dev.start(["dev", "prompts", "--no-open", "--port", new URL(dev.url).port]);
    await expectTexts(dev.messages).toEqual(["Back, Ada"]);
    expect(await dev.page.locator(".banner").count()).toBe(0);
  });
});
