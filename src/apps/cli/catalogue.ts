import { relative } from "node:path";
import { getRequestListener } from "@hono/node-server";
import type { Caller } from "../../framework/access/caller.js";
import { ensured } from "../../framework/support/maps.js";
import { withinBudget } from "../../framework/transport/http/download.js";
import type { OtherPaths } from "../../framework/transport/http/listening.js";
import type { MCPServer } from "../../index.js";
import { type LoadReport, librariesOf, type Problem } from "../../library/index.js";
import { trackedUsage } from "../../operations/usage/usage.js";
import { catalogueRoutes } from "../catalogue/index.js";
import { checkApart } from "./check-apart.js";
import type { ServeFlags } from "./flags/serve.js";
import { installation } from "./installation.js";
import { openSignInWithFlags } from "./sign-in.js";
import { complain } from "./terminal/output.js";

/** What `serve --catalogue` answers beside the MCP endpoint. */
export async function cataloguePages(server: MCPServer, flags: ServeFlags): Promise<OtherPaths> {
  const { internals } = server;
  const { oauth, keys, secret } = internals.settings;
  if ((oauth || keys) && !secret) {
    complain(
      "warning",
      "Without CUECARD_SECRET, a sign-in to the catalogue holds only in this process, until it ends.",
    );
  }
  const signIn = await openSignInWithFlags(server, flags);
  const isAdmin = (caller: Caller): boolean => trackedUsage(server)?.isAdmin(caller) ?? false;
  const advice = (): Promise<Problem[]> => adviceOnFolders(server);
  const routes = await catalogueRoutes(internals, { dist: installation.dist, signIn, isAdmin, advice });
  const fetch = async (request: Request, env?: object): Promise<Response> =>
    withinBudget(await routes.fetch(request, env), internals.serving.parts.memory);
  // A module's own code must see Node's own Request and Response.
  return { fetch, listener: getRequestListener(fetch, { overrideGlobalObjects: false }) };
}

const checks = new WeakMap<LoadReport, Promise<Problem[] | undefined>>();

/** A release has been checked whole. A folder has only been loaded, so each reading of it is checked when an admin asks. */
async function adviceOnFolders(server: MCPServer): Promise<Problem[]> {
  const advice: Problem[] = [];
  for (const { folder, report } of librariesOf(server)) {
    if (report.release) continue;
    const found = await ensured(checks, report, () => checkApart(folder));
    if (!found) {
      checks.delete(report);
      throw new Error(`'cuecard check' could not read ${folder}`);
    }
    const warnings = found.filter(({ severity }) => severity === "warning");
    for (const warning of warnings) advice.push({ ...warning, file: relative(folder, warning.file) || "." });
  }
  return advice;
}
