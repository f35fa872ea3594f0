import { type Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import type { Caller } from "../../../framework/access/caller.js";
import type { Logger } from "../../../framework/support/logger.js";
import { readFields } from "../body.js";
import type { PersonalKeys } from "./personal-keys.js";
import type { BrowserSessions } from "./sessions.js";

const LABEL = /^\P{Cc}{1,100}$/u;

interface KeyRoutesParts {
  sessions: BrowserSessions;
  personalKeys: PersonalKeys | undefined;
  isAdmin(caller: Caller): boolean;
  logger: Logger;
}

/** The routes under /catalogue/keys, which `contract.ts` describes. */
export function keyRoutes({ sessions, personalKeys, isAdmin, logger }: KeyRoutesParts): Hono {
  const routes = new Hono();
  if (!personalKeys) return routes.all("*", (c) => c.text("Personal keys need OAuth, and --data or Redis.", 404));

  /** Only a sign-in at the issuer makes an owner. A key that has the name of somebody's user id does not. */
  async function requireVisitor(c: Context): Promise<{ caller: Caller; ownUserId?: string }> {
    const { caller, isFromIssuer } = await sessions.find(c);
    if (!caller) throw new HTTPException(401, { message: "Sign in first." });
    return { caller, ownUserId: isFromIssuer ? caller.userId : undefined };
  }

  routes.get("/", async (c) => {
    const { caller, ownUserId } = await requireVisitor(c);
    if (c.req.query("all") !== "true") return c.json(ownUserId ? await personalKeys.list(ownUserId) : []);
    if (!isAdmin(caller)) return c.text("Only an admin may list everybody's keys.", 403);
    return c.json(await personalKeys.list(undefined));
  });

  routes.post("/", async (c) => {
    const { ownUserId } = await requireVisitor(c);
    if (!ownUserId) return c.text("Only a sign-in at your identity provider makes a key.", 403);
    const { label } = await readFields(c);
    if (typeof label !== "string" || !LABEL.test(label)) return c.text("A key's label has 1 to 100 characters.", 400);
    const made = await personalKeys.make(ownUserId, label);
    if (!made) return c.text("Sign out, and sign in again first.", 403);
    logger.info({ userId: ownUserId, keyId: made.id }, "Made a personal key");
    return c.json(made);
  });

  routes.post("/end", async (c) => {
    const { caller, ownUserId } = await requireVisitor(c);
    const { id } = await readFields(c);
    const mayEndAny = isAdmin(caller);
    const mayTry = typeof id === "string" && (mayEndAny || ownUserId !== undefined);
    const isEnded = mayTry && (await personalKeys.end(id, mayEndAny ? undefined : ownUserId));
    if (!isEnded) return c.text("There is no such key.", 404);
    logger.info({ userId: caller.userId, keyId: id }, "Ended a personal key");
    return c.json({});
  });
  return routes;
}
