import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { codeOf } from "../../../framework/support/errors.js";
import { targetKind } from "../target-kind.js";
import { exit, paint, printLines } from "../terminal/output.js";
import { count, oneLine } from "../terminal/text.js";
import { openBrowser } from "./browser.js";
import { openFolder } from "./folder.js";
import { ModuleWorkspace } from "./module/workspace.js";
import { createRoutes } from "./routes.js";
import type { Workspace } from "./workspace.js";

const FIRST_PORT = 3000;
const LAST_PORT = 3020;

/** Serves `target` with the playground, on loopback, until the process is told to stop. */
export async function runDev(target: string, { port, open }: { port?: number; open: boolean }): Promise<void> {
  const workspace = await openWorkspace(target);
  const routes = await createRoutes(workspace);
  const http = createServer(getRequestListener(routes.fetch, { overrideGlobalObjects: false }));
  await listen(http, port ?? (process.env.PORT ? Number(process.env.PORT) : undefined));
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.once(signal, () => {
      http.close();
      void workspace.close().finally(() => exit(0));
    });
  }

  const url = `http://127.0.0.1:${(http.address() as AddressInfo).port}/`;
  const { prompts } = await (await workspace.current()).ask("summary");
  await printLines([
    `Watching ${count(prompts, "prompt")} from ${oneLine(target)}`,
    `  Playground  ${paint("cyan", url)}`,
    `  MCP         ${url}mcp`,
  ]);
  if (open) openBrowser(url);
}

async function openWorkspace(target: string): Promise<Workspace> {
  if (targetKind(target) === "git")
    throw new Error("'dev' follows your saves, so it needs a folder. Clone the repository.");
  if (targetKind(target) === "folder") return openFolder(target);
  const workspace = new ModuleWorkspace(target);
  await workspace.load();
  return workspace;
}

/** With no port asked for, takes the first one that is free. */
async function listen(http: Server, asked: number | undefined): Promise<void> {
  for (let port = asked ?? FIRST_PORT; ; port++) {
    try {
      await once(http.listen(port, "127.0.0.1"), "listening");
      return;
    } catch (error) {
      if (asked !== undefined || port === LAST_PORT || codeOf(error) !== "EADDRINUSE") throw error;
    }
  }
}
