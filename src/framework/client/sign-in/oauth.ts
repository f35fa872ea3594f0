// OAuth 2.1 for a native program: the authorization code with PKCE, and refresh.

import * as oauth from "oauth4webapi";
import { explained, HTTP, proofOf, redeemCode, register, requestCode } from "./code-flow.js";
import { type Authority, type Grant, type ShowPage, SignInError } from "./grant.js";
import { openRedirect } from "./redirect.js";

/** `earlier` is the client that this issuer gave tokens to before, if any. */
export async function signIn(
  authority: Authority,
  scopes: string[],
  earlier: oauth.Client | undefined,
  showPage: ShowPage,
): Promise<Grant> {
  const { issuer } = authority;
  const redirect = await openRedirect();
  try {
    // One that registered itself does so anew: the port has changed, and the issuer may have forgotten it.
    const known = givenClient() ?? (earlier?.redirect_uris ? undefined : earlier);
    const client = known ?? (await register(issuer, describeProgram(redirect.uri), "CUECARD_CLIENT_ID"));
    // OpenID providers give a refresh token only for this scope, and only after asking the user.
    const offline = issuer.scopes_supported?.includes("offline_access") ? ["offline_access"] : [];
    const { page, request } = await requestCode(authority, client, redirect.uri, {
      scope: [...new Set([...scopes, ...offline])].join(" "),
      prompt: offline.length > 0 && "consent",
    });
    showPage(page);

    return await redirect.receive(request.state, async (received) => {
      const tokens = await redeemCode(authority, request, received);
      return { ...authority, client, scopes, accessToken: tokens.access_token, refreshToken: tokens.refresh_token };
    });
  } catch (error) {
    throw new SignInError(`Cannot sign in at ${issuer.issuer}: ${explained(error)}.`);
  } finally {
    redirect.close();
  }
}

/** The grant with new tokens or, if the issuer has ended it, without its refresh token. */
export async function refresh(grant: Grant): Promise<Grant> {
  const { issuer, client, resource, refreshToken } = grant;
  if (!refreshToken) return grant;
  try {
    const options = { ...HTTP, additionalParameters: { resource } };
    const response = await oauth.refreshTokenGrantRequest(
      issuer,
      client,
      proofOf(issuer, client),
      refreshToken,
      options,
    );
    const tokens = await oauth.processRefreshTokenResponse(issuer, client, response);
    return { ...grant, accessToken: tokens.access_token, refreshToken: tokens.refresh_token ?? refreshToken };
  } catch (error) {
    const isRefusal = error instanceof oauth.ResponseBodyError || error instanceof oauth.WWWAuthenticateChallengeError;
    if (isRefusal && error.status <= 401) return { ...grant, refreshToken: undefined };
    throw new Error(`Cannot refresh the token at ${issuer.issuer}: ${explained(error)}.`);
  }
}

/** A client that an administrator has registered, or the URL of a Client ID Metadata Document. */
function givenClient(): oauth.Client | undefined {
  const { CUECARD_CLIENT_ID: id, CUECARD_CLIENT_SECRET: secret } = process.env;
  return id ? { client_id: id, ...(secret && { client_secret: secret }) } : undefined;
}

function describeProgram(redirectUri: string): Record<string, string | string[]> {
  return {
    client_name: "Cuecard",
    application_type: "native",
    redirect_uris: [redirectUri],
    grant_types: ["authorization_code", "refresh_token"],
  };
}
