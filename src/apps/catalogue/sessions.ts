// Signing in and out. A session is a sealed token or key, which the server's own gate checks again at every request.

import { type Context, Hono } from "hono";
import type { Caller } from "../../framework/access/caller.js";
import { type CodeRequest, explained } from "../../framework/client/sign-in/code-flow.js";
import type { Seal } from "../../framework/core/asking/seal.js";
import type { Logger } from "../../framework/support/logger.js";
import { HttpError } from "../../framework/transport/http/http-error.js";
import { SealedCookie } from "./cookie.js";
import type { IssuerClient } from "./issuer-client.js";

const SESSION_SECONDS = 12 * 3600;
const SIGN_IN_SECONDS = 15 * 60;
const LONGEST_PAGE_QUERY = 1000;

interface Session {
  token: string;
  /** Set for a token from the issuer. */
  client?: CodeRequest["client"];
  name?: string;
}

interface SessionParts {
  seal: Seal;
  /** Throws an `HttpError` for a token or key that it does not take. */
  authenticate(token: string): Promise<Caller | undefined>;
  issuer: IssuerClient | undefined;
  takesKeys: boolean;
  logger: Logger;
}

export class Sessions {
  readonly #parts: SessionParts;
  // The page itself needs no cookie, so a link from another site works with a strict one.
  readonly #session: SealedCookie<Session>;
  // The issuer's redirect comes from another site, and must bring this one.
  readonly #signIn: SealedCookie<{ request: CodeRequest; page: string }>;

  constructor(parts: SessionParts) {
    this.#parts = parts;
    this.#session = new SealedCookie(parts.seal, { name: "cuecard", sameSite: "Strict", lifeSeconds: SESSION_SECONDS });
    this.#signIn = new SealedCookie(parts.seal, {
      name: "cuecard-sign-in",
      sameSite: "Lax",
      lifeSeconds: SIGN_IN_SECONDS,
    });
  }

  /** Who has sent a request. `caller` is absent if nobody has signed in, or their token or key is good no more. */
  async of(c: Context): Promise<{ caller?: Caller; name?: string; isFromIssuer?: boolean }> {
    const session = await this.#session.read(c);
    if (!session) return {};
    return { caller: await this.#callerOf(session.token), name: session.name, isFromIssuer: Boolean(session.client) };
  }

  routes(): Hono {
    const { issuer, takesKeys } = this.#parts;
    const routes = new Hono();
    if (issuer) {
      routes.get("/sign-in", (c) => this.#sendToIssuer(c, issuer));
      routes.get("/callback", (c) => this.#receiveFromIssuer(c, issuer));
    }
    if (takesKeys) routes.post("/sign-in", (c) => this.#takeKey(c));
    return routes.post("/sign-out", (c) => {
      this.#session.clear(c);
      return c.json({});
    });
  }

  async #takeKey(c: Context): Promise<Response> {
    const { key } = Object(await c.req.json().catch(() => undefined));
    if (typeof key !== "string" || !(await this.#callerOf(key))) return c.text("This server has no such key.", 401);
    await this.#session.write(c, { token: key });
    return c.json({});
  }

  async #sendToIssuer(c: Context, issuer: IssuerClient): Promise<Response> {
    const asked = c.req.query("page") ?? "";
    const page = asked.length > LONGEST_PAGE_QUERY ? "" : asked;
    try {
      const earlier = await this.#session.read(c);
      // If the issuer has forgotten that client, the next try must start afresh.
      if (earlier && !(await this.#callerOf(earlier.token))) this.#session.clear(c);
      const begun = await issuer.begin(earlier?.client);
      await this.#signIn.write(c, { request: begun.request, page });
      return c.redirect(begun.page);
    } catch (error) {
      return this.#fail(c, page, error);
    }
  }

  async #receiveFromIssuer(c: Context, issuer: IssuerClient): Promise<Response> {
    const received = new URL(c.req.url).searchParams;
    const { request, page = "" } = (await this.#signIn.read(c)) ?? {};
    if (!request || received.get("state") !== request.state) return backTo(c, "", "expired");
    this.#signIn.clear(c);
    if (received.get("error") === "access_denied") return backTo(c, page, "denied");
    try {
      const { token, name } = await issuer.finish(request, received);
      if (!(await this.#callerOf(token))) return backTo(c, page, "refused");
      await this.#session.write(c, { token, name, client: request.client });
      return backTo(c, page);
    } catch (error) {
      return this.#fail(c, page, error);
    }
  }

  #fail(c: Context, page: string, error: unknown): Response {
    this.#parts.logger.warn({ reason: explained(error) }, "Could not sign somebody in to the catalogue");
    return backTo(c, page, "unavailable");
  }

  /** An outage of the issuer is no refusal, and is thrown on. */
  async #callerOf(token: string): Promise<Caller | undefined> {
    try {
      return await this.#parts.authenticate(token);
    } catch (error) {
      if (error instanceof HttpError && error.status < 500) return undefined;
      throw error;
    }
  }
}

/** Only a query comes from the visitor, so this cannot lead to another site. */
function backTo(c: Context, page: string, failed?: "expired" | "denied" | "refused" | "unavailable"): Response {
  const query = new URLSearchParams(page);
  if (failed) query.set("failed", failed);
  return c.redirect(query.size > 0 ? `../?${query}` : "../");
}
