// The catalogue's first page, and its search, in Chromium.
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout } from "node:timers/promises";
import { launchChromium } from "./playground.js";
import { benchPath, launchNode, settle } from "./process.js";

const QUERY = "checklist 42";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export async function untilReady(child, port) {
  while (!(await fetch(`http://127.0.0.1:${port}/ready`).catch(() => {}))?.ok) {
    if (child.exitCode !== null) throw new Error("The server ended before it was ready");
    await setTimeout(100);
  }
}

/** Each round gets a window with nothing cached. */
async function inNewWindows(entrant, time) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}/`;
  const args = [benchPath("../dist/cli.js"), "serve", entrant.work.folder, "--catalogue", "--port", `${port}`];
  const { child } = launchNode(entrant, args);
  await untilReady(child, port);
  const browser = await launchChromium();
  return {
    async round() {
      const page = await browser.newPage();
      await settle(child);
      const figures = { time: await time(page, url) };
      await page.close();
      return figures;
    },
    stop: () => child.kill() && browser.close(),
  };
}

async function showList(page, url) {
  await page.goto(url, { waitUntil: "commit" });
  await page.waitForFunction(() => document.querySelector("#items [role=option]"));
}

/** From the address to the list and its search box. */
export const catalogueFirstPage = (entrant) =>
  inNewWindows(entrant, async (page, url) => {
    const start = performance.now();
    await showList(page, url);
    return performance.now() - start;
  });

/** The slowest key of a query, from the key to the end of the frame that shows its matches. */
export const catalogueSearch = (entrant) =>
  inNewWindows(entrant, async (page, url) => {
    await showList(page, url);
    await page.evaluate(() => {
      window.delays = [];
      addEventListener("keydown", ({ timeStamp }) => {
        const record = () => window.delays.push(performance.now() - timeStamp);
        addEventListener("input", () => requestAnimationFrame(() => window.setTimeout(record)), { once: true });
      });
    });
    await page.getByRole("searchbox").pressSequentially(QUERY, { delay: 100 });
    await page.waitForFunction((keys) => window.delays.length === keys, QUERY.length);
    await page.locator("#items").getByText("checklist 42").first().waitFor();
    return Math.max(...(await page.evaluate(() => window.delays)));
  });
