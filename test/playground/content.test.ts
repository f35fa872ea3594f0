import fc from "fast-check";
import { expect, test } from "vitest";
import { expectTexts, inBrowser } from "../support/browser.js";
import { openPlayground, serverModule, sharedDev } from "./dev.js";

const markup = [
  '<script>document.title = "ran"</script><img src="/planted" onerror="document.title = \'ran\'">',
  "[click](javascript:alert(1)) ![picture](/planted) **bold** <b>tag</b>",
].join("\n\n");
const svg =
  '<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"><script>parent.document.title="ran"</script></svg>';

const code = serverModule(`
const markup = ${JSON.stringify(markup)};
const svg = Buffer.from(${JSON.stringify(svg)});
server.prompt({ name: "markup", title: markup, description: markup, args: [{ name: "extra", description: markup }] },
  ({ extra = "" }) => markup + extra);
server.prompt({ name: "echo", args: [{ name: "a" }, { name: "b" }] }, ({ a = "", b = "" }) => a + "|" + b + a);
server.prompt({ name: "hidden" }, () => "pay\\u202e\\u200bme");
server.prompt({ name: "media", icons: [{ src: "data:image/svg+xml;base64," + svg.toString("base64") }] }, () => [
  ...user(image(svg, "image/svg+xml"), audio(new Uint8Array(44), "audio/wav")),
  ...assistant(resource("docs://guide", "text/plain", "The guide"), resourceLink("docs://more", "More")),
]);
`);
const dev = sharedDev({ "server.js": code }, "server.js");
const open = (name: string) => openPlayground(dev(), `?prompt=${name}`);

inBrowser("content", () => {
  test("markup stays text in every view", async () => {
    const { page, field, messages, tab } = await open("markup");
    await field("extra").fill(" <iframe>");
    await expectTexts(messages).toEqual([`${markup} <iframe>`]);
    await expectTexts(page.getByRole("heading", { level: 1 })).toEqual([markup]);

    const planted = page.locator(".panes").locator("script, iframe, a, img[src*=planted]");
    for (const view of ["Text", "JSON", "Source", "Markdown"]) {
      await tab(view);
      await page.locator(".result-body").getByText("<script>").first().waitFor();
      expect(await planted.count()).toBe(0);
    }
    await expectTexts(page.locator(".markdown strong")).toEqual(["bold"]);
    await page.locator(".markdown").getByText("![picture](/planted)").waitFor();
    expect(await page.title()).not.toBe("ran");
  });

  test("marking never changes the text, however the values overlap", async () => {
    const { field, messages } = await open("echo");
    const unit = fc.constantFrom("a", "ab", " ", "|", "\n", "<b>", "$&", ".*", "🙂", "\u200b");
    const value = fc.string({ unit, maxLength: 6 });
    const isExact = fc.asyncProperty(value, value, async (a, b) => {
      await field("a").fill(a);
      await field("b").fill(b);
      await expectTexts(messages).toEqual([`${a}|${b}${a}`]);
    });
    await fc.assert(isExact, { seed: 1, numRuns: 12, endOnFailure: true });
  });

  test("Markdown shows every word", async () => {
    const { page, field, tab } = await open("echo");
    await tab("Markdown");
    const lines = ["| W | W |", "|---|---|", "-| W | W |", "+| W | W | W |", "", "[same]: W", "```W", "W", "- W"];
    lines.push('[W](https://example.com "W")', "# W", "<!-- W -->", "> W");
    const texts = fc.sample(fc.array(fc.constantFrom(...lines), { minLength: 4 }), { seed: 1, numRuns: 15 });
    let count = 0;
    for (const shape of [lines, ["[same]: W", "[same]: W"], ...texts]) {
      const text = `W\n\n${shape.join("\n")}`.replaceAll("W", () => `w${++count}x`);
      await field("b").fill(text);
      const words = async () => (await page.locator(".markdown").textContent()).match(/w\d+x/g);
      await expect.poll(words).toEqual(text.match(/w\d+x/g));
    }
    await field("b").fill("\n\n| a | b |\n|---|---|\n| c\\|d | e |");
    await expectTexts(page.locator(".markdown td")).toEqual(["c|d", "e"]);
  });

  test("invisible characters are pointed out, and kept", async () => {
    const { page, messages } = await open("hidden");
    await expectTexts(messages).toEqual(["pay\u202e\u200bme"]);
    expect(await page.locator(".invisible").getAttribute("data-label")).toBe("U+202E +1");
  });

  test("several messages are copied as `cuecard get` prints them", async () => {
    const { button, clipboard, run } = await open("media");
    const printing = run(["get", "server.js", "media"]);
    await button("Copy all text").click();
    expect(await clipboard()).toContain("[assistant]\n(resource: docs://guide)\nThe guide\n");
    expect(await clipboard()).toBe((await printing).stdout);
  });

  test("pasted line ends stay as they were, through any edit", async () => {
    const { page, field, messages, button } = await open("echo");
    const piece = fc.string({ unit: fc.constantFrom("x", "\r\n", "\n"), minLength: 1, maxLength: 5 });
    const isExact = fc.asyncProperty(piece, piece, fc.nat(), async (first, second, seed) => {
      const characters = first.match(/\r\n|./gs);
      const at = seed % (characters.length + 1);
      for (const [text, caret] of [
        [first, 0],
        [second, at],
      ]) {
        await page.evaluate((text) => navigator.clipboard.writeText(text), text);
        await field("b").evaluate((area, caret) => area.setSelectionRange(caret, caret), caret);
        await field("b").press("Control+v");
      }
      await page.keyboard.type("yz");
      await page.keyboard.press("Backspace");
      await expectTexts(messages).toEqual([`|${characters.toSpliced(at, 0, second, "y").join("")}`]);
      await button("Reset").click();
    });
    await fc.assert(isExact, { seed: 1, numRuns: 6, endOnFailure: true });
  });

  test("roles, images, audio, resources and icons are shown", async () => {
    const { page, messages } = await open("media");
    await expectTexts(page.locator(".message .role")).toEqual(["user", "user", "assistant", "assistant"]);
    for (const picture of [".message img", "#items img"]) {
      await expect.poll(() => page.locator(picture).evaluate((img: HTMLImageElement) => img.naturalWidth)).toBe(8);
    }
    expect(await page.locator("audio").getAttribute("src")).toMatch(/^data:audio\/wav;base64,A+=?$/);
    await expectTexts(page.locator(".attachment code")).toEqual(["docs://guide", "docs://more"]);
    await expectTexts(messages).toEqual(["The guide"]);
    expect(await page.title()).not.toBe("ran");
  });
});
