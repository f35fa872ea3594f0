// The browser's way to the issuer and back.

import { type Context, Hono } from "hono";
import type { Client } from "oauth4webapi";
import { explained } from "../../../framework/client/sign-in/code-flow.js";
import type { Seal } from "../../../framework/core/asking/seal.js";
import type { LooseObject } from "../../../framework/protocol/types.js";
import type { Logger } from "../../../framework/support/logger.js";
import { SealedCookie } from "./cookie.js";
import type { Identities } from "./identity.js";
import type { Attempt, IssuerClient, IssuerTerms } from "./issuer-client.js";
import type { Owners } from "./owners.js";
import type { BrowserSessions } from "./sessions.js";

const SIGN_IN_SECONDS = 15 * 60;
const LONGEST_PAGE_QUERY = 1000;

interface Trip {
  /** The query of the page to come back to. */
  page: string;
  /** Only their token has run out, so they should pass through without a question. */
  isReturning: boolean;
}

interface IssuerRoutesParts {
  issuer: IssuerClient;
  identities: Identities;
  sessions: BrowserSessions;
  owners: Owners | undefined;
  seal: Seal;
  logger: Logger;
}

export function issuerRoutes({ issuer, identities, sessions, owners, seal, logger }: IssuerRoutesParts): Hono {
  // The issuer's redirect comes from another site, and must bring this cookie.
  const options = { name: "cuecard-sign-in", sameSite: "Lax", lifeSeconds: SIGN_IN_SECONDS } as const;
  const cookie = new SealedCookie<{ attempt?: Attempt; trip: Trip }>(seal, options);

  async function sendToIssuer(
    c: Context,
    trip: Trip,
    client: Client | undefined,
    terms: IssuerTerms,
  ): Promise<Response> {
    const { page, attempt } = await issuer.begin(client, terms);
    await cookie.write(c, { attempt, trip });
    return c.redirect(page);
  }

  async function finish(c: Context, trip: Trip, attempt: Attempt, received: URLSearchParams): Promise<Response> {
    const { client } = attempt.request;
    const tokens = await issuer.finish(attempt, received);
    const identity = await identities.identify(tokens);
    if (!identity) return backTo(c, trip.page, "refused");
    const credential = identity.needsNaming ? { identity } : { token: tokens.accessToken, profile: identity.profile };
    if (!(await sessions.begin(c, { ...credential, client }))) {
      const { sub: userId, email, email_verified: isVerified } = identity.claims;
      logger.warn(
        { userId, email, isVerified },
        "Refused a sign-in with no token for this server: 'people' lacks them",
      );
      return backTo(c, trip.page, "unnamed");
    }

    const hasGrant = await owners?.recordSignIn(identity, tokens.grant);
    const mayAsk = !hasGrant && !attempt.asksConsent && !trip.isReturning && (await issuer.mayGetRefreshToken());
    if (mayAsk) return sendToIssuer(c, trip, client, { omitsResource: attempt.omitsResource, asksConsent: true });
    cookie.clear(c);
    return backTo(c, trip.page);
  }

  function fail(c: Context, page: string, error: unknown): Response {
    logger.warn({ reason: explained(error) }, "Could not sign somebody in to the catalogue");
    return backTo(c, page, "unavailable");
  }

  const routes = new Hono();
  routes.get("/sign-in", async (c) => {
    const asked = c.req.query("page") ?? "";
    const page = asked.length > LONGEST_PAGE_QUERY ? "" : asked;
    try {
      const { caller, client } = await sessions.find(c);
      // If the issuer has forgotten that client, the next try must start afresh.
      if (!caller) await sessions.end(c);
      const isReturning = client !== undefined;
      // Entra ID fails if it is told to ask where an administrator has consented. So that is left to a second trip.
      const asksConsent = !isReturning && !issuer.isVouchedFor && (await issuer.mayGetRefreshToken());
      return await sendToIssuer(c, { page, isReturning }, client, { asksConsent });
    } catch (error) {
      return fail(c, page, error);
    }
  });

  routes.get("/callback", async (c) => {
    const received = new URL(c.req.url).searchParams;
    const { attempt, trip } = (await cookie.read(c)) ?? {};
    if (!attempt || !trip || received.get("state") !== attempt.request.state) return backTo(c, "", "expired");
    if (received.get("error") === "access_denied") return backTo(c, trip.page, "denied");
    try {
      return await finish(c, trip, attempt, received);
    } catch (error) {
      // This is how an issuer says that it makes no tokens for this server (RFC 8707).
      const isUnknownResource = (error as LooseObject)?.error === "invalid_target";
      if (!isUnknownResource || attempt.omitsResource) return fail(c, trip.page, error);
      return sendToIssuer(c, trip, attempt.request.client, { asksConsent: attempt.asksConsent, omitsResource: true });
    }
  });
  return routes;
}

/** Only a query comes from the visitor, so this cannot lead to another site. */
function backTo(
  c: Context,
  page: string,
  failed?: "expired" | "denied" | "refused" | "unnamed" | "unavailable",
): Response {
  const query = new URLSearchParams(page);
  if (failed) query.set("failed", failed);
  return c.redirect(query.size > 0 ? `../?${query}` : "../");
}
