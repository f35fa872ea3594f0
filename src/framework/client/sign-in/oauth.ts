// OAuth 2.1 for a native program: the authorization code with PKCE, and refresh.

import type * as oauth from "oauth4webapi";
import { explained, isRegistered, redeemCode, refreshTokens, register, requestCode } from "./code-flow.js";
import { type Authority, type Grant, type ShowPage, SignInError } from "./grant.js";
import { openRedirect } from "./redirect.js";

/** `earlier` is what this issuer gave before, if anything. */
export async function signIn(
  authority: Authority,
  scopes: string[],
  earlier: Grant | undefined,
  showPage: ShowPage,
): Promise<Grant> {
  const { issuer } = authority;
  const redirect = await openRedirect(earlier && registeredUri(earlier.client));
  try {
    const client = await chooseClient(issuer, earlier?.client, redirect.uri);
    const offline = issuer.scopes_supported?.includes("offline_access") ? ["offline_access"] : [];
    const scope = [...new Set([...scopes, ...offline])].join(" ");
    // A refresh token needs the user's consent, unless an administrator has given theirs. Entra ID then fails if asked.
    const needsConsent = offline.length > 0 && Boolean(registeredUri(client) || earlier?.needsConsent);
    const prompt = needsConsent && "consent";
    const { page, request } = await requestCode(authority, client, redirect.uri, { scope, prompt });
    showPage(page);

    return await redirect.receive(request.state, async (received) => {
      const tokens = await redeemCode(authority, request, received);
      return {
        ...authority,
        client,
        scopes,
        grantedScope: tokens.scope ?? scope,
        needsConsent: needsConsent || !tokens.refresh_token,
        accessToken: tokens.access_token,
        refreshToken: tokens.refresh_token,
      };
    });
  } catch (error) {
    throw new SignInError(`Cannot sign in at ${issuer.issuer}: ${explained(error)}.`);
  } finally {
    redirect.close();
  }
}

/** The grant with new tokens or, if the issuer has ended it, without its refresh token. */
export async function refresh(grant: Grant): Promise<Grant> {
  const { issuer, client, refreshToken, grantedScope } = grant;
  if (!refreshToken) return grant;
  try {
    const tokens = await refreshTokens(grant, client, refreshToken, grantedScope);
    if (!tokens) return { ...grant, refreshToken: undefined };
    return { ...grant, accessToken: tokens.access_token, refreshToken: tokens.refresh_token ?? refreshToken };
  } catch (error) {
    throw new Error(`Cannot refresh the token at ${issuer.issuer}: ${explained(error)}.`);
  }
}

/** An issuer takes only so many clients, so a new one is the last resort. */
async function chooseClient(
  issuer: oauth.AuthorizationServer,
  earlier: oauth.Client | undefined,
  redirectUri: string,
): Promise<oauth.Client> {
  const given = givenClient();
  if (given) return given;
  if (earlier && !registeredUri(earlier)) return earlier;
  // Entra ID and Cognito have PKCE and do not say so. Whoever registers a client by hand vouches for that.
  if (!issuer.code_challenge_methods_supported) {
    throw new Error("it does not say that it offers PKCE. Put the id of a client that it knows in CUECARD_CLIENT_ID");
  }
  if (earlier && registeredUri(earlier) === redirectUri && (await isRegistered(issuer, earlier))) return earlier;
  return register(issuer, describeProgram(redirectUri), "CUECARD_CLIENT_ID");
}

/** Only a client that registered itself has one. */
function registeredUri(client: oauth.Client): string | undefined {
  return (client.redirect_uris as string[] | undefined)?.[0];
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
