import { dirname } from "node:path";
import { getRequestListener } from "@hono/node-server";
import type { Caller } from "../../framework/access/caller.js";
import type { OtherPaths } from "../../framework/transport/http/listening.js";
import type { MCPServer } from "../../index.js";
import { usageOf } from "../../operations/usage/usage.js";
import { catalogueRoutes } from "../catalogue/index.js";
import type { ServeFlags } from "./flags/serve.js";
import { installation } from "./installation.js";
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
  const { catalogueClientId: id } = flags;
  const client = id ? { id, secret: process.env.CUECARD_CATALOGUE_CLIENT_SECRET || undefined } : undefined;
  const isAdmin = (caller: Caller): boolean => usageOf(server)?.isAdmin(caller) ?? false;
  const routes = await catalogueRoutes(internals, { dist: dirname(installation.script), client, isAdmin });
  // A module's own code must see Node's own Request and Response.
  return { fetch: routes.fetch, listener: getRequestListener(routes.fetch, { overrideGlobalObjects: false }) };
}
