import { Hono } from "hono";
import type { Caller } from "../../../framework/access/caller.js";
import { Seal } from "../../../framework/core/asking/seal.js";
import type { ServerInternals } from "../../../framework/server/internals.js";
import { sparingLogger } from "../../../framework/support/sparing-logger.js";
import { readFields } from "../body.js";
import type { Visit } from "../contract.js";
import { issuerRoutes } from "./issuer-routes.js";
import { keyRoutes } from "./key-routes.js";
import type { SignInParts } from "./parts.js";
import { BrowserSessions } from "./sessions.js";

/** The routes that sign people in and out, and give them keys. `ways` says how they can sign in. */
export function signInRoutes(
  server: ServerInternals,
  { signOuts, issuer, identities, owners, personalKeys }: SignInParts,
  isAdmin: (caller: Caller) => boolean,
): { routes: Hono; sessions: BrowserSessions; ways: Visit["signIn"] } {
  const { oauth, keys, secret } = server.settings;
  const sessions = new BrowserSessions(server, identities, signOuts);
  // A module's own `verify` may be a check of keys too.
  const ways = { issuer: Boolean(issuer), key: Boolean(keys || (oauth && !issuer)) };

  const routes = new Hono();
  if (issuer && identities) {
    const logger = sparingLogger(server.logger);
    routes.route("/", issuerRoutes({ issuer, identities, sessions, owners, seal: new Seal(secret), logger }));
  }
  if (ways.key) {
    routes.post("/sign-in", async (c) => {
      const { key } = await readFields(c);
      const isTaken = typeof key === "string" && (await sessions.begin(c, { token: key }));
      return isTaken ? c.json({}) : c.text("This server has no such key.", 401);
    });
  }
  routes.post("/sign-out", async (c) => {
    await sessions.end(c);
    return c.json({});
  });
  routes.route("/keys", keyRoutes({ sessions, personalKeys, isAdmin, logger: server.logger }));
  return { routes, sessions, ways };
}
