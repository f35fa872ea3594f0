import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Jiti } from "jiti";
import { type OnSkipped, takeOver, takeOverWhile } from "../../../framework/server/takeover.js";
import { type Logger, MCPServer } from "../../../index.js";
import { ModuleError } from "../errors.js";
import { installationFor } from "../installation.js";
import { note } from "../terminal/output.js";
import { locateFailure } from "./failure.js";

type Exports = { default?: unknown };

const ENTRIES = [
  "cuecard",
  ...["files", "testing", "redis", "keys", "usage", "metrics"].map((name) => `cuecard/${name}`),
];

/**
 * The server that a JavaScript or TypeScript module exports by default, or else the one that it tries to start.
 * Rejects with a `ModuleError`.
 */
export async function loadServer(file: string, logger?: Logger): Promise<MCPServer> {
  let started: object | undefined;
  const onSkipped: OnSkipped = (server, method) => {
    note(`Skipped the module's own ${method}(): the command decides how it is served.`);
    started ??= server;
  };
  const { default: exported } = await takeOverWhile(() => importModule(file), onSkipped, logger).catch((error) => {
    throw locateFailure(error, file);
  });
  // A compiler's CommonJS output keeps the default export one level down.
  const server = [exported, (exported as Exports | undefined)?.default, started].find((it) => it instanceof MCPServer);
  if (server) {
    takeOver(server, onSkipped);
    refuseMismatch(server, file);
    return server;
  }
  const fault = exported === undefined ? "The module has no default export" : "The default export is not an MCPServer";
  throw new ModuleError(`${fault}. End the module with 'export default server'.`, file);
}

/** A server refuses this only when it starts, which under most commands it never does. */
function refuseMismatch(server: MCPServer, file: string): void {
  const { mismatch, mismatched } = server.internals.builtPrompts;
  if (!mismatch) return;
  const place = server.inspect().prompts.find(({ key }) => key === mismatched?.key)?.source;
  throw new ModuleError(mismatch, place?.file ?? file, place?.line);
}

/** Loads the compiler and Zod ahead of time. They take longer than most modules do, and have no effects. */
export async function prepareToLoad(file: string): Promise<void> {
  const compiler = await compilerFor(file);
  const source = 'import { a } from "a"; export default (b: B) => a(b);';
  if (needsCompiler(file)) compiler.transform({ source, ts: true, async: true });
  await compiler.import("zod", { try: true });
}

function needsCompiler(file: string): boolean {
  return !file.endsWith("js") || !installationFor(file);
}

async function importModule(file: string): Promise<Exports> {
  return needsCompiler(file) ? (await compilerFor(file)).import<Exports>(file) : import(pathToFileURL(file).href);
}

async function compilerFor(file: string): Promise<Jiti> {
  const { createJiti } = await import("jiti");
  const packages = createRequire(file).resolve.paths("cuecard")?.find(existsSync);
  return createJiti(file, {
    // The module gets the very classes that the command uses, even where the package is not installed beside it.
    alias: Object.fromEntries(ENTRIES.map((entry) => [entry, fileURLToPath(import.meta.resolve(entry))])),
    nativeModules: ["cuecard"],
    // The default is the system's temporary folder, where another user could plant code.
    fsCache: packages ? join(packages, ".cache", "cuecard") : false,
    interopDefault: false,
    tsconfigPaths: true,
  });
}
