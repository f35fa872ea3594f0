import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Browser, Locator, Page } from "playwright-core";
import { afterAll, describe, expect, onTestFinished } from "vitest";

function onPath(...programs: string[]) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return programs.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

const BROWSERS = {
  chromium: {
    // The shell is the same engine without the browser's own interface, and starts in a third of the time.
    path:
      process.env.CHROMIUM_PATH ?? onPath("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"),
    launch: ({ chromium }, executablePath) => chromium.launch({ executablePath, args: ["--disable-gpu"] }),
    permissions: ["clipboard-read", "clipboard-write"],
  },
  firefox: {
    path: process.env.FIREFOX_PATH ?? onPath("firefox-esr", "firefox"),
    // This channel drives a stock Firefox, over WebDriver BiDi. Playwright 1.66 needs a command that Firefox 153 lacks.
    launch: ({ firefox }, executablePath) => firefox.launch({ executablePath, channel: "moz-firefox" }),
    permissions: undefined,
  },
};
type BrowserName = keyof typeof BROWSERS;

const launched = new Map<BrowserName, Promise<Browser>>();
// A new window takes five times as long as a new address in an old one.
const idle = { chromium: [] as Page[], firefox: [] as Page[] };
afterAll(() => Promise.all([...launched.values()].map(async (browser) => (await browser).close())));

/** `describe` for `npm run test:e2e`. Without the browser, the tests are skipped and say so, but never in CI. */
export function inBrowser(name: string, tests: () => void, browser: BrowserName = "chromium") {
  const skipped = !BROWSERS[browser].path && !process.env.CI;
  if (skipped) process.stderr.write(`Skipping the tests of ${name}: no ${browser} on PATH.\n`);
  describe(name, { tags: ["e2e"], skip: skipped }, tests);
}

async function newPage(name: BrowserName) {
  const { path, launch, permissions } = BROWSERS[name];
  if (!path) throw new Error(`In CI the browser tests need ${name} on PATH.`);
  // Slow to load, and `npm test` reads these files without running them.
  const playwright = await import("playwright-core");
  if (!launched.has(name)) launched.set(name, launch(playwright, path));
  const context = await (await launched.get(name)).newContext({ permissions });
  context.setDefaultTimeout(20_000);
  return context.newPage();
}

export interface PageOptions {
  browser?: BrowserName;
  viewport?: { width: number; height: number };
  colorScheme?: "light" | "dark";
  /** Another origin that the page may be sent to, such as an issuer's. */
  alsoVisits?: string;
}

/**
 * Opens an address in a window with no cookies and nothing stored, and names the parts that both apps have. The test
 * fails if the page throws, breaks its policy or asks anything of another origin.
 */
export async function openPage(address: string | Promise<string>, options: PageOptions = {}) {
  const { browser = "chromium", viewport = { width: 1280, height: 720 }, colorScheme = "light", alsoVisits } = options;
  const page = idle[browser].pop() ?? (await newPage(browser));
  await page.setViewportSize(viewport);
  if (browser === "chromium") await page.emulateMedia({ colorScheme });
  const url = await address;
  const allowed = [new URL(url).origin, "data:", "blob:", alsoVisits ?? []].flat();

  const mishaps: string[] = [];
  page.on("pageerror", (error) => mishaps.push(String(error)));
  page.on("console", (line) => /Content.Security.Policy|Trusted/.test(line.text()) && mishaps.push(line.text()));
  page.on("request", (sent) => allowed.some((start) => sent.url().startsWith(start)) || mishaps.push(sent.url()));
  onTestFinished(async () => {
    for (const event of ["pageerror", "console", "request"]) page.removeAllListeners(event);
    await page.evaluate(() => location.origin === "null" || [localStorage.clear(), sessionStorage.clear()]);
    await Promise.all([page.goto("about:blank"), page.context().clearCookies()]);
    idle[browser].push(page);
    expect(mishaps).toEqual([]);
  });
  await page.goto(url);
  return {
    page,
    rows: page.locator("#items b"),
    messages: page.locator(".message .exact"),
    button: (name: string | RegExp) => page.getByRole("button", { name, exact: true }),
    field: (label: string) => page.locator("main").getByLabel(label, { exact: true }),
    pick: (name: string) => page.locator("#items").getByText(name, { exact: true }).click(),
    tab: (name: string) => page.getByRole("tab", { name: new RegExp(`^${name}`) }).click(),
    clipboard: () => page.evaluate(() => navigator.clipboard.readText()),
  };
}

/** The exact text of each match, polled until the assertion holds. */
export function expectTexts(locator: Locator) {
  return expect.poll(() => locator.allTextContents());
}
