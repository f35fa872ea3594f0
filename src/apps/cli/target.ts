import { basename, resolve } from "node:path";
import { MCPServer, type ServerOptions } from "../../index.js";
import type { LoadReport } from "../../library/index.js";
import type { DiskTree } from "../../library/trees/disk.js";
import { installation } from "./installation.js";
import { type TargetKind, targetKind } from "./target-kind.js";
import { complain, note } from "./terminal/output.js";

interface TargetOptions {
  /** Follows a folder or git URL as it changes. A module is loaded once. */
  watch?: boolean;
  /** How often a git URL is asked for new commits. */
  pollMs?: number;
  /** A git URL that is followed need not have a release yet. */
  mayBeLate?: boolean;
  onReload?: (report: LoadReport) => void;
  /** Called for a folder, if its library comes from the disk alone. */
  onRead?: (tree: DiskTree) => void;
  /** Logs no warnings about a folder's files. They are still in the report. */
  quiet?: boolean;
  /** Where git's copies are kept. */
  data?: string;
  /** A folder with no manifest is for everybody whom the server lets in. */
  public?: boolean;
  /** Keeps what a folder compiles to, for the next start. */
  keepsCompiled?: boolean;
  /** Those of the local caller. One that the manifest does not list gets a warning. */
  callerRoles?: readonly string[];
  /** These win over a module's own. */
  options?: Partial<ServerOptions>;
}

export interface Target {
  server: MCPServer;
  kind: TargetKind;
  /** As messages may show it: a URL has no credential. */
  shown: string;
  /** Unless it is a module, what was last read. */
  readonly report?: LoadReport;
}

/** Makes a server of a folder or git URL, or takes the one that a module exports. `server.close()` releases it. */
export async function openTarget(
  path: string,
  { quiet, options, callerRoles, ...loading }: TargetOptions = {},
): Promise<Target> {
  const kind = targetKind(path);
  if (kind === "module") {
    const { loadServer } = await import("./module/load.js");
    const server = await loadServer(resolve(path));
    return { server: options ? server.configure(options) : server, kind, shown: path };
  }

  const { hasSignIn, openLibrary } = await import("../../library/load.js");
  const onReload = (report: LoadReport): void => {
    // The first release may come after the server has started.
    if (opened.manifest?.name && !options?.name) server.internals.rename(opened.manifest.name);
    loading.onReload?.(report);
  };
  const opened = await openLibrary(path, {
    ...loading,
    onReload,
    onProgress: note,
    hasSignIn: () => hasSignIn(options),
  });
  const known = opened.manifest?.roles;
  if (callerRoles && known) {
    const complaint = (await import("../../library/reader/manifest/manifest.js")).unknownRole(callerRoles, known);
    if (complaint) complain("warning", `In --roles, ${complaint}`);
  }
  const shown = kind === "git" ? opened.location : path;
  const name = opened.manifest?.name ?? folderName(opened.location.replace(/\.git\/?$/, ""));
  const server = new MCPServer({ name, version: installation.version }).configure(options ?? {});
  const { logger } = server;
  if (quiet) server.configure({ logger: { ...logger, warn: () => {} } });
  const library = opened.serveOn(server);
  server.configure({ logger });
  return {
    server,
    kind,
    shown,
    get report(): LoadReport {
      return library.report;
    },
  };
}

export function folderName(path: string): string {
  return basename(resolve(path)) || "prompts";
}
