// The steps of the authorization code with PKCE, which the command and the catalogue both take.

import * as oauth from "oauth4webapi";
import type { LooseObject } from "../../protocol/types.js";
import { reasonOf } from "../endpoint.js";
import type { Authority } from "./grant.js";

// Whoever finds the issuer has held each of its endpoints to https, or to loopback.
export const HTTP = { [oauth.allowInsecureRequests]: true, signal: () => AbortSignal.timeout(30_000) };

/** What must be kept, in secret, while the user is at the issuer. */
export interface CodeRequest {
  client: oauth.Client;
  redirectUri: string;
  state: string;
  verifier: string;
}

/** Gives the page to send the user to. A parameter that is empty or false is left out. */
export async function requestCode(
  { issuer, resource }: Authority,
  client: oauth.Client,
  redirectUri: string,
  parameters: Record<string, string | false | undefined>,
): Promise<{ page: string; request: CodeRequest }> {
  const [state, verifier] = [oauth.generateRandomState(), oauth.generateRandomCodeVerifier()];
  const page = new URL(issuer.authorization_endpoint ?? "");
  const query = {
    response_type: "code",
    client_id: client.client_id,
    redirect_uri: redirectUri,
    state,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
    resource,
    ...parameters,
  };
  for (const [name, value] of Object.entries(query)) if (value) page.searchParams.set(name, value);
  return { page: page.href, request: { client, redirectUri, state, verifier } };
}

/** Exchanges what the browser has brought back for tokens. */
export async function redeemCode(
  { issuer, resource }: Authority,
  { client, redirectUri, state, verifier }: CodeRequest,
  received: URLSearchParams,
): Promise<oauth.TokenEndpointResponse> {
  const answer = oauth.validateAuthResponse(issuer, client, received, state);
  const proof = proofOf(issuer, client);
  const options = withParameters({ resource });
  const response = await oauth.authorizationCodeGrantRequest(
    issuer,
    client,
    proof,
    answer,
    redirectUri,
    verifier,
    options,
  );
  return oauth.processAuthorizationCodeResponse(issuer, client, response);
}

/**
 * Gives nothing if the issuer refuses, and throws if it cannot say. `scope` is what was granted with the refresh token:
 * Entra ID needs to be told again.
 */
export async function refreshTokens(
  { issuer, resource }: Authority,
  client: oauth.Client,
  refreshToken: string,
  scope: string | undefined,
): Promise<oauth.TokenEndpointResponse | undefined> {
  const options = withParameters({ resource, scope });
  const response = await oauth.refreshTokenGrantRequest(issuer, client, proofOf(issuer, client), refreshToken, options);
  if (!isRefusal(response)) return oauth.processRefreshTokenResponse(issuer, client, response);
  await response.body?.cancel();
  return undefined;
}

/** By the status alone, since not every issuer's body has an `error`. */
export function isRefusal({ status }: Response): boolean {
  return status >= 400 && status < 500 && status !== 408 && status !== 429;
}

/**
 * Whether the issuer still has a client that registered itself. If not, it would show an error page and never send the
 * user back. It checks the client before the grant (RFC 6749, 4.1.3), so the error for a made-up code tells.
 */
export async function isRegistered(issuer: oauth.AuthorizationServer, client: oauth.Client): Promise<boolean> {
  const [redirectUri = ""] = (client.redirect_uris ?? []) as string[];
  const parameters = { code: "none", redirect_uri: redirectUri, code_verifier: oauth.generateRandomCodeVerifier() };
  const proof = proofOf(issuer, client);
  const grantType = "authorization_code";
  const response = await oauth.genericTokenEndpointRequest(issuer, client, proof, grantType, parameters, HTTP);
  const answer = (await response.json().catch(() => undefined)) as LooseObject | undefined;
  return answer?.error === "invalid_grant";
}

/** A parameter that is empty is left out. */
function withParameters(parameters: Record<string, string | undefined>): oauth.TokenEndpointRequestOptions {
  const given = Object.entries(parameters).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return { ...HTTP, additionalParameters: given };
}

/** Registers a client (RFC 7591). `idSetting` is where to name one that an administrator has registered instead. */
export async function register(
  issuer: oauth.AuthorizationServer,
  described: Record<string, string | string[]>,
  idSetting: string,
): Promise<oauth.Client> {
  if (!issuer.registration_endpoint) {
    throw new Error(`it does not register clients by itself. Put the id of one that it knows in ${idSetting}`);
  }
  const methods = issuer.token_endpoint_auth_methods_supported ?? [];
  const metadata = {
    ...described,
    response_types: ["code"],
    token_endpoint_auth_method:
      ["none", "client_secret_basic", "client_secret_post"].find((method) => methods.includes(method)) ?? "none",
  };
  const response = await oauth.dynamicClientRegistrationRequest(issuer, metadata, HTTP);
  // The library's own check refuses a secret that comes without its date of expiry, as many issuers send it.
  const answer = (await response.json().catch(() => undefined)) as LooseObject | undefined;
  if (response.ok && typeof answer?.client_id === "string")
    return { ...metadata, ...answer, client_id: answer.client_id };
  throw new Error(`it refused to register this program: ${answer?.error_description ?? `HTTP ${response.status}`}`);
}

function proofOf(issuer: oauth.AuthorizationServer, client: oauth.Client): oauth.ClientAuth {
  const { client_secret: secret, token_endpoint_auth_method: method } = client;
  if (typeof secret !== "string" || !secret || method === "none") return oauth.None();
  const methods = method ? [method] : (issuer.token_endpoint_auth_methods_supported ?? ["client_secret_basic"]);
  if (!methods.includes("client_secret_basic")) return oauth.ClientSecretPost(secret);
  // The library's own escapes `-` and `_` as well, and many issuers never unescape.
  const credentials = btoa([client.client_id, secret].map(encodeURIComponent).join(":"));
  return (_issuer, _client, _body, headers) => headers.set("authorization", `Basic ${credentials}`);
}

export function explained(error: unknown): string {
  const isIssuers = error instanceof oauth.ResponseBodyError || error instanceof oauth.AuthorizationResponseError;
  return reasonOf(isIssuers ? (error.error_description ?? error.error) : error);
}
