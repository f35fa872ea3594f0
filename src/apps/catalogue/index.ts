// `serve --catalogue`: the library's web pages, and the routes that they read.

import { type Context, Hono } from "hono";
import { compress } from "hono/compress";
import { HTTPException } from "hono/http-exception";
import type { Caller } from "../../framework/access/caller.js";
import { ErrorCode, MCPError } from "../../framework/protocol/errors.js";
import { parseJson } from "../../framework/protocol/json.js";
import type { LooseObject } from "../../framework/protocol/types.js";
import type { ServerInternals } from "../../framework/server/internals.js";
import { sparingLogger } from "../../framework/support/sparing-logger.js";
import type { LibraryProblem } from "../../operations/usage/types.js";
import { readBody } from "./body.js";
import type { Visit } from "./contract.js";
import { pageRoutes, strictPolicy } from "./page.js";
import { createReads } from "./reads.js";
import { ownPagesOnly } from "./same-origin.js";
import type { SignInParts } from "./sign-in/parts.js";
import { signInRoutes } from "./sign-in/routes.js";
import { Visitor } from "./visitor.js";
import { skillZip } from "./zip.js";

interface CatalogueOptions {
  /** The folder of the package's build. */
  dist: string;
  signIn: SignInParts;
  isAdmin(caller: Caller): boolean;
  /** The warnings of `cuecard check` that loading a library does not find. */
  advice(): Promise<LibraryProblem[]>;
}

const NOTHING = "There is no such thing for you.";
const MOST_PREVIEW_BYTES = 2 ** 20;
/** Enough for the longest token that a cookie can keep. */
const MOST_OTHER_BYTES = 16 * 1024;

export async function catalogueRoutes(server: ServerInternals, options: CatalogueOptions): Promise<Hono> {
  const { dist, isAdmin } = options;
  const { oauth, keys, limits } = server.settings;
  const logger = sparingLogger(server.logger);
  const { routes, sessions, ways: signIn } = signInRoutes(server, options.signIn, isAdmin);

  async function requireVisitor(c: Context): Promise<Visitor> {
    const { caller } = await sessions.find(c);
    if (!caller && (oauth || keys)) throw new HTTPException(401, { message: "Sign in first." });
    return new Visitor(server, caller, c.req.raw.signal);
  }

  const api = new Hono();
  api.use(ownPagesOnly, async (c, next) => {
    await next();
    c.header("Cache-Control", "no-store");
  });
  api.post("*", async (c, next) => {
    // Only somebody who has been let in can make the server hold a large body.
    const visitor = c.req.path.endsWith("/preview") ? await requireVisitor(c) : undefined;
    const limit = visitor ? MOST_PREVIEW_BYTES : MOST_OTHER_BYTES;
    await readBody(c, server.serving.parts.memory, limit, visitor?.caller?.id);
    await next();
  });
  api.route("/", routes);

  api.get("/visit", async (c) => {
    // A release that comes after the start brings the name.
    const { name, title = name } = server.settings;
    const { caller, isFromIssuer } = await sessions.find(c);
    if (!caller) return c.json({ title, signIn, hasExpired: isFromIssuer } satisfies Visit);
    const { name: claimed, username, email, userId, roles } = caller.auth.user;
    const shown = claimed ?? username ?? email ?? userId;
    const hasPersonalKeys = Boolean(options.signIn.personalKeys);
    const canMakeKeys = hasPersonalKeys && Boolean(isFromIssuer);
    const visitor = { id: userId, name: shown, roles, isAdmin: isAdmin(caller), canMakeKeys };
    return c.json({ title, signIn, visitor, hasPersonalKeys } satisfies Visit);
  });
  api.use("/contents", compress());
  for (const [route, read] of Object.entries(createReads(server, options.advice))) {
    api.get(`/${route}`, async (c) => {
      const found = await read(await requireVisitor(c), c.req.query());
      return found ? c.json(found) : c.text(NOTHING, 404);
    });
  }
  api.get("/zip", async (c) => {
    const zip = await skillZip(await requireVisitor(c), c.req.query("name") ?? "");
    return zip ? c.body(zip, 200, { "Content-Type": "application/zip" }) : c.text(NOTHING, 404);
  });
  api.post("/preview", async (c) => {
    const visitor = await requireVisitor(c);
    const message = Object(parseJson(await c.req.text(), limits.nesting));
    return isPreview(message) ? visitor.post(message) : c.text("The catalogue only previews prompts.", 403);
  });

  const app = new Hono();
  app.use(strictPolicy);
  app.onError((error, c) => {
    if (error instanceof HTTPException) return error.getResponse();
    if (error instanceof MCPError) return c.text(error.message, httpStatus(error));
    logger.error({ err: error }, "The catalogue could not answer");
    return c.text("The server met an error. Its log has more.", 500);
  });
  return app.route("/", await pageRoutes(dist, "catalogue")).route("/catalogue", api);
}

function isPreview({ method, params }: LooseObject): boolean {
  if (method === "prompts/get") return typeof params?.name === "string";
  return method === "completion/complete" && params?.ref?.type === "ref/prompt";
}

function httpStatus({ code }: MCPError): 400 | 429 | 500 | 503 {
  if (code === ErrorCode.RateLimited || code === ErrorCode.Unavailable) return code;
  return code === ErrorCode.InternalError ? 500 : 400;
}
