import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { expectTexts, inBrowser } from "../support/browser.js";
import { openPlayground, playground, serverModule, sharedDev } from "./dev.js";

const files = {
  "server.js": serverModule(`
server.prompt(
  {
    name: "review",
    schema: z.object({
      diff: z.string(),
      focus: z.enum(["bugs", "style"]).default("bugs"),
      depth: z.number().int().max(5).default(2),
      strict: z.boolean().default(false),
      labels: z.array(z.enum(["api", "ui"])).default([]),
    }),
  },
  ({ diff, ...rest }) => diff + "\\n" + JSON.stringify(rest),
);
server.prompt(
  {
    name: "port",
    schema: z.object({
      language: completable(z.string(), ["go", "rust", "ruby", "javascript", "java"]).optional(),
      library: completable(z.string(), (_, context) => ({ rust: ["axum", "tokio"] })[context.arguments?.language] ?? []).optional(),
    }),
  },
  ({ language, library }) => "Good code in " + language + " with " + library + ", not cargo",
);
let calls = 0;
server.prompt({ name: "count", args: [{ name: "word" }] }, ({ word = "" }) => ++calls + word);
server.prompt({ name: "mail", schema: z.object({ to: z.email() }) }, ({ to }) => "Dear " + to);
server.prompt({ name: "crash" }, () => { throw new Error("the password is hunter2"); });
server.prompt({ name: "frameless" }, () => 42);
server.prompt({ name: "buggy", args: [{ name: "id", required: true }] }, ({ id }) => "Ticket " + id.lenght.max);
server.prompt({ name: "picky", args: [{ name: "id", required: true }] }, ({ id }) => {
  if (isNaN(id)) throw new MCPError("No such ticket");
  return "Ticket " + id;
});
`),
};
const dev = sharedDev(files, "server.js");
const open = (name: string) => openPlayground(dev(), `?prompt=${name}`);
const defaults = '{"focus":"bugs","depth":2,"strict":false,"labels":[]}';

inBrowser("typing", () => {
  test("a pasted diff stays exact, is marked, measured and copied", async () => {
    const { page, field, messages, button, tab } = await open("review");
    await expectTexts(messages).toEqual([`‹diff›\n${defaults}`]);
    const before = await field("diff").boundingBox();

    const diff = "- old\n+ new 🙂\n\t  same";
    await field("diff").fill(diff);
    await expectTexts(messages).toEqual([`${diff}\n${defaults}`]);
    await expectTexts(page.locator("mark[title=diff]")).toEqual([diff]);
    expect((await field("diff").boundingBox()).height).toBeGreaterThan(before.height * 2);
    await page.getByText("75 characters").waitFor();
    await page.getByText("about 20 tokens (estimate)").waitFor();
    await button("Copy all text").click();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(`${diff}\n${defaults}`);

    await tab("JSON");
    const request = JSON.parse(await page.getByRole("article", { name: "Request" }).locator("pre").textContent());
    expect(request).toMatchObject({ method: "prompts/get", params: { name: "review", arguments: { diff } } });

    await tab("Markdown");
    const markers = () => page.locator(".markdown li").evaluateAll((items) => items.map((item) => item.dataset.marker));
    await expect.poll(markers).toEqual(["-", "+"]);
  });

  test("each type has its control, and an error stands beside its field", async () => {
    const { page, field, messages } = await open("review");
    await field("diff").fill("x");
    await field("focus").selectOption("style");
    await field("depth").fill("4");
    await page.getByRole("switch", { name: "strict" }).click();
    await field("ui").check();
    await expectTexts(messages).toEqual(['x\n{"focus":"style","depth":4,"strict":true,"labels":["ui"]}']);

    await field("depth").fill("9");
    await expectTexts(page.locator("[data-field=depth] .field-error")).toEqual([expect.stringContaining("5")]);
    expect(await page.locator(".field-error").count()).toBe(1);
    await field("depth").fill("");
    await field("depth").pressSequentially("10-20");
    await expectTexts(page.locator(".field-error")).toEqual(["Must be an integer"]);
    await field("depth").fill("");
    await expectTexts(page.locator(".field-error")).toEqual([]);
  });

  test("without stand-ins, a required argument is asked for", async () => {
    const { page, button, pick, field, messages } = await open("review");
    await button("Send without").click();
    await expectTexts(page.locator("[data-field=diff] .field-error")).toEqual([expect.stringMatching(/^Required/)]);

    await pick("mail");
    await page.getByRole("heading", { name: "Fill in to" }).waitFor();
    await field("to").fill("ada@example.com");
    await expectTexts(messages).toEqual(["Dear ada@example.com"]);
  });

  test("completions follow the typing and the other arguments", async () => {
    const { page, field, messages } = await open("port");
    const suggestions = page.locator(".suggestions").getByRole("option");
    await field("language").click();
    await expectTexts(suggestions).toEqual(["go", "rust", "ruby", "javascript", "java"]);
    await page.keyboard.type("ru");
    await expectTexts(suggestions).toEqual(["rust", "ruby"]);
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await page.keyboard.press("Tab");
    await expectTexts(suggestions).toEqual(["axum", "tokio"]);
    await suggestions.last().click();
    await expectTexts(messages).toEqual(["Good code in rust with tokio, not cargo"]);

    await field("language").fill("go");
    await expectTexts(page.locator("mark")).toEqual(["go", "tokio"]);

    await field("language").fill("java");
    await expectTexts(suggestions).toEqual(["javascript", "java"]);
    await page.keyboard.press("Enter");
    await expectTexts(suggestions).toEqual([]);
    expect(await field("language").inputValue()).toBe("java");
  });

  test("while paused, the handler runs only on request", async () => {
    const { page, field, messages, button } = await open("count");
    await expectTexts(messages).toEqual(["1"]);
    await button("Pause live redrawing").click();
    await field("word").pressSequentially("abc", { delay: 60 });
    await page.getByText("from before your last change").waitFor();
    for (const copy of ["Copy all text", "Copy this message"]) expect(await button(copy).isDisabled()).toBe(true);
    await button("Run").click();
    await expectTexts(messages).toEqual(["2abc"]);
  });

  test("a failure that a stand-in may have caused asks for the value", async () => {
    const { page, field, messages } = await open("picky");
    await page.getByRole("heading", { name: "Fill in id" }).waitFor();
    expect(await page.getByRole("alert").count()).toBe(0);
    await field("id").fill("7");
    await expectTexts(messages).toEqual(["Ticket 7"]);
  });

  test("what a handler throws shows with its line, even while a stand-in is sent", async () => {
    const { page } = await open("buggy");
    await page.getByText("Cannot read properties of undefined").first().waitFor();
    await page.locator(".failure .place").click();
    await expectTexts(page.locator(".source .marked code")).toEqual([expect.stringContaining("lenght")]);
  });

  test("Copy asks for a required field that is empty", async () => {
    const { page, button, messages, clipboard } = await open("review");
    await expectTexts(messages).toEqual([`‹diff›\n${defaults}`]);
    await page.evaluate(() => navigator.clipboard.writeText("earlier"));
    for (const copy of ["Copy all text", "Copy this message"]) await button(copy).click();
    await expectTexts(page.locator("[data-field=diff] .field-error")).toEqual(["Fill this in, and then copy."]);
    expect(await clipboard()).toBe("earlier");
    await page.keyboard.type("typed");
    await expectTexts(messages).toEqual([`typed\n${defaults}`]);
    await button("Copy all text").click();
    await expect.poll(clipboard).toBe(`typed\n${defaults}`);
  });

  test("a file's list of choices has checkboxes, and gives a list", async () => {
    const header = "arguments:\n  sizes: { type: array, enum: [s, m, 42], default: [42] }";
    const files = { "prompts/a.md": `---\n${header}\n---\n{{ sizes | join: "+" }}` };
    const { page, messages, run } = await playground(files, "prompts", "?prompt=a");
    await expectTexts(messages).toEqual(["42"]);
    await page.getByRole("checkbox", { name: "m", exact: true }).check();
    await expectTexts(messages).toEqual(["m+42"]);
    expect((await run(["get", "prompts", "a", "sizes=s, m"])).stdout).toBe("s+m");
    expect((await run(["get", "prompts", "a", "sizes=s, xl"])).code).toBe(1);
  });

  test("the team example's first prompt works as it opens", async () => {
    const team = readFileSync(new URL("../../examples/team.ts", import.meta.url), "utf8");
    const { messages } = await playground({ "team.ts": team }, "team.ts", "?prompt=incident");
    await expectTexts(messages).toContainEqual(expect.stringContaining("billing is failing"));
  });

  test("an error with no frame of the user's is placed at its item", async () => {
    const { page } = await open("frameless");
    await page.locator(".failure .place").click();
    await expectTexts(page.locator(".source .marked code")).toEqual([expect.stringContaining('"frameless"')]);
  });

  test("the author sees what a handler threw, though the wire does not carry it", async () => {
    const { page, tab } = await open("crash");
    await expectTexts(page.locator(".failure > *")).toEqual([
      expect.stringMatching(/^server\.js:\d+$/),
      "the password is hunter2",
      expect.stringContaining("at "),
    ]);
    await tab("JSON");
    const response = await page.getByRole("article", { name: "Response" }).textContent();
    expect(response).toContain("-32603");
    expect(response).not.toContain("hunter2");
  });
});
