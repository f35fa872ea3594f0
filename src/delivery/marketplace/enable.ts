// The little that a server holds of the marketplace until its first request for it.

import type { ServerInternals } from "../../framework/server/internals.js";
import { MARKETPLACE_METHOD, routeMethod } from "./method.js";

const PATHS = /\/hosts\/[^/]+(?:\.git(?:\/|$)|\/(?:setup|mcp|usage)$)|\/\.well-known\/opencode$/;

const enabled = new WeakSet<ServerInternals>();

/** Makes a server answer `/hosts/…` wherever it answers MCP over HTTP. */
export function enableMarketplace(server: ServerInternals): void {
  if (enabled.has(server)) return;
  enabled.add(server);
  server.whenServing(() => {
    server.methods.define({ [MARKETPLACE_METHOD]: routeMethod });
    let routes: Promise<typeof import("./routes.js")> | undefined;
    server.serving.routes.push({
      path: PATHS,
      answer: async (transport) => {
        routes ??= import("./routes.js");
        return (await routes).answer(server, transport);
      },
    });
  });
}
