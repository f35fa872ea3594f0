import { type ChildProcess, spawn } from "node:child_process";

/** Opens `url` in the user's browser. Where there is none, the printed address is all that is needed. */
export function openBrowser(url: string): void {
  startBrowser(url).then(
    (child) => child.on("error", () => {}).unref(),
    () => {},
  );
}

async function startBrowser(url: string): Promise<ChildProcess> {
  const { BROWSER } = process.env;
  if (BROWSER) return spawn(BROWSER, [url], { stdio: "ignore", detached: true }).on("error", () => {});
  return (await import("open")).default(url);
}
