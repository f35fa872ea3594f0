// `serve --catalogue`: the library's web pages, and the routes that they read.

import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { compress } from "hono/compress";
import { HTTPException } from "hono/http-exception";
import type { Caller } from "../../framework/access/caller.js";
import { Seal } from "../../framework/core/asking/seal.js";
import { ErrorCode, MCPError } from "../../framework/protocol/errors.js";
import { parseJson } from "../../framework/protocol/json.js";
import type { LooseObject } from "../../framework/protocol/types.js";
import type { ServerInternals } from "../../framework/server/internals.js";
import { sparingLogger } from "../../framework/support/sparing-logger.js";
import type { LibraryProblem } from "../../operations/usage/types.js";
import type { Visit } from "./contract.js";
import { IssuerClient, type IssuerOptions } from "./issuer-client.js";
import { pageRoutes, strictPolicy } from "./page.js";
import { readsOf } from "./reads.js";
import { ownPagesOnly } from "./same-origin.js";
import { Sessions } from "./sessions.js";
import { Visitor } from "./visitor.js";

interface CatalogueOptions {
  /** The folder of the package's build. */
  dist: string;
  client?: IssuerOptions["client"];
  /** Only says who is offered the admins' pages. The methods behind them check for themselves. */
  isAdmin(caller: Caller): boolean;
  /** The warnings of `cuecard check` that loading a library does not find. */
  advice(): Promise<LibraryProblem[]>;
}

const MOST_BODY_BYTES = 2 ** 20;

export async function catalogueRoutes(server: ServerInternals, options: CatalogueOptions): Promise<Hono> {
  const { dist, client, isAdmin } = options;
  const { oauth, keys, secret, name, title = name, limits } = server.settings;
  const logger = sparingLogger(server.logger);
  const { issuer, resource, requiredScopes } = oauth ?? {};
  const issuerClient = issuer && resource ? new IssuerClient({ issuer, resource, requiredScopes, client }) : undefined;
  // A module's own `verify` may be a check of keys too.
  const signIn = { issuer: Boolean(issuerClient), key: Boolean(keys || (oauth && !issuerClient)) };
  const sessions = new Sessions({
    seal: new Seal(secret),
    authenticate: (token) => server.serving.authenticate(`Bearer ${token}`),
    issuer: issuerClient,
    takesKeys: signIn.key,
    logger,
  });

  async function visitorOf(c: Context): Promise<Visitor> {
    const { caller } = await sessions.of(c);
    if (!caller && (oauth || keys)) throw new HTTPException(401, { message: "Sign in first." });
    return new Visitor(server, caller, c.req.raw.signal);
  }

  const api = new Hono();
  api.use(ownPagesOnly, async (c, next) => {
    await next();
    c.header("Cache-Control", "no-store");
  });
  api.use(
    bodyLimit({
      maxSize: MOST_BODY_BYTES,
      onError: (c) => c.text("The catalogue takes at most 1 MiB.", 413, { Connection: "close" }),
    }),
  );
  api.route("/", sessions.routes());

  api.get("/visit", async (c) => {
    const { caller, name: shownName, isFromIssuer } = await sessions.of(c);
    if (!caller) return c.json({ title, signIn, hasExpired: isFromIssuer } satisfies Visit);
    const { name: claimed, username, email, userId, roles } = caller.auth.user;
    const shown = shownName ?? claimed ?? username ?? email ?? userId;
    const visitor = { id: userId, name: shown, roles, isAdmin: isAdmin(caller) };
    return c.json({ title, signIn, visitor } satisfies Visit);
  });
  api.use("/contents", compress());
  for (const [route, read] of Object.entries(readsOf(server.settings, options.advice))) {
    api.get(`/${route}`, async (c) => {
      const found = await read(await visitorOf(c), c.req.query());
      return found ? c.json(found) : c.text("There is no such thing for you.", 404);
    });
  }
  api.post("/preview", async (c) => {
    const visitor = await visitorOf(c);
    const message = Object(parseJson(await c.req.text(), limits.nesting));
    return isPreview(message) ? visitor.post(message) : c.text("The catalogue only previews prompts.", 403);
  });

  const app = new Hono();
  app.use(strictPolicy);
  app.onError((error, c) => {
    if (error instanceof HTTPException) return error.getResponse();
    if (error instanceof MCPError) return c.text(error.message, statusOf(error));
    logger.error({ err: error }, "The catalogue could not answer");
    return c.text("The server met an error. Its log has more.", 500);
  });
  return app.route("/", await pageRoutes(dist, "catalogue")).route("/catalogue", api);
}

function isPreview({ method, params }: LooseObject): boolean {
  if (method === "prompts/get") return typeof params?.name === "string";
  return method === "completion/complete" && params?.ref?.type === "ref/prompt";
}

function statusOf({ code }: MCPError): 400 | 429 | 500 | 503 {
  if (code === ErrorCode.RateLimited || code === ErrorCode.Unavailable) return code;
  return code === ErrorCode.InternalError ? 500 : 400;
}
