// The process in which `cuecard dev` runs one version of a module. It is started ahead of the save that it will load.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { isAbsolute } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import type { MCPServer } from "../../../../index.js";
import { librariesOf } from "../../../../library/index.js";
import { moduleProblems } from "../../module/check.js";
import { loadServer, prepareToLoad } from "../../module/load.js";
import type { ModuleFailure } from "../contract.js";
import { blameSaved, describeError, isPortTaken, wantedFiles } from "../failures.js";
import { loopbackOnly } from "../guard.js";
import { placed, shownPlace } from "../places.js";
import { LocalVersion } from "../version.js";
import { Imports } from "./imports.js";
import type { Failed, Loaded, ProcessOrder, ProcessReport } from "./messages.js";

const PATIENCE_MS = 4000;
const STILL_LOADING = `It has run for ${PATIENCE_MS / 1000} seconds. Does a top-level await wait for something that is down?`;

// The module gets no arguments that are not its own.
const [entry = ""] = process.argv.splice(2);
const exit = process.exit.bind(process);
const imports = new Imports();
const http = createServer();
let version: LocalVersion | undefined;

function report(cuecard: Loaded | Failed): void {
  process.send?.({ cuecard } satisfies ProcessReport);
}

function fail(error: unknown): void {
  const failure: ModuleFailure = { ...describeError(error, { file: entry }), stage: version ? "running" : "loading" };
  report({ failure, files: imports.files(), wanted: wantedFiles(error), isPortTaken: isPortTaken(error) });
}

async function load(): Promise<void> {
  const patience = setTimeout(() => {
    const failure: ModuleFailure = { stage: "waiting", message: STILL_LOADING, place: shownPlace(entry) };
    report({ failure, files: imports.files(), wanted: [], isPortTaken: false });
  }, PATIENCE_MS);
  const server = await loadServer(entry).finally(() => clearTimeout(patience));
  version = new LocalVersion(server);
  // The module must see Node's own Request and Response.
  http.on("request", getRequestListener(routesTo(version).fetch, { overrideGlobalObjects: false }));
  report({ port: (http.address() as AddressInfo).port, files: imports.files(), ...findingsIn(server) });
}

function routesTo(version: LocalVersion): Hono {
  return new Hono()
    .use(loopbackOnly)
    .all("/mcp", (c) => version.serve(c.req.raw))
    .post("/ask", async (c) => c.json(await Reflect.apply(version.ask, version, await c.req.json())));
}

function findingsIn(server: MCPServer): Pick<Loaded, "libraries" | "problems"> {
  const problems = moduleProblems(server, entry).map((problem) => placed(problem, "."));
  const libraries: string[] = [];
  for (const { folder, report } of librariesOf(server)) {
    if (isAbsolute(folder)) libraries.push(folder);
    for (const problem of report.problems) problems.push(placed(problem, isAbsolute(folder) ? folder : "."));
  }
  return { libraries, problems };
}

async function retire(): Promise<void> {
  await version?.retire().catch(fail);
  http.close(() => exit(0));
  // Each connection ends with its last answer.
  setInterval(() => http.closeIdleConnections(), 10);
}

// A timer, a stray promise or an exit in the code being written must not end the version.
process.on("uncaughtException", fail);
process.exit = (code): never => {
  throw new Error(`The code called process.exit(${code ?? ""}), which would end a real server.`);
};
// Ctrl+C reaches this process too. The command ends it in good order.
process.on("SIGINT", () => {});
process.on("disconnect", () => exit(0));
// The command may have ended while this file was loading.
if (!process.connected) exit(0);

// Not a top-level await: with one anywhere, the bundler stops merging chunks, and every start loads more files.
void start();

async function start(): Promise<void> {
  await once(http.listen(0, "127.0.0.1"), "listening");
  process.on("message", (order: ProcessOrder) => {
    if (order.type === "load") load().catch((error) => fail(blameSaved(error, entry, order.saved)));
    else if (order.type === "announce") version?.announce();
    else void retire();
  });
  // What keeps it from compiling keeps it from loading too, and is reported then.
  await prepareToLoad(entry).catch(() => {});
}
