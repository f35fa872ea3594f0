import * as oauth from "oauth4webapi";
import { isPrivate } from "../../../framework/client/server-url.js";
import {
  type CodeRequest,
  HTTP,
  isRefusal,
  isRegistered,
  redeemCode,
  refreshTokens,
  register,
  requestCode,
} from "../../../framework/client/sign-in/code-flow.js";
import type { Seal } from "../../../framework/core/asking/seal.js";
import { discoverIssuer } from "../../../framework/oauth/discovery.js";
import type { JsonObject } from "../../../framework/protocol/types.js";
import type { Records } from "../../../framework/storage/records.js";

/** An issuer may move its endpoints, or forget a client that registered itself. */
const REMEMBER_MS = 10 * 60_000;
/** These give a name to show, and an address for `people`. Some issuers also refuse a request with no scope at all. */
const IDENTITY_SCOPES = ["openid", "profile", "email"];
const OFFLINE_SCOPE = "offline_access";
const CLIENT_RECORD = "catalogue";

export interface IssuerOptions {
  issuer: string;
  /** The MCP endpoint's public URL. The catalogue lies beside it. */
  resource: string;
  requiredScopes?: readonly string[];
  /** One that an administrator has registered. Without it, the catalogue registers itself. */
  client?: { id: string; secret?: string };
  /** Where replicas share the client that one of them has registered. */
  clients: Records<{ sealed: string }>;
  seal: Seal;
  wantsRefreshToken: boolean;
}

/** How the issuer is asked. */
export interface IssuerTerms {
  /** Set once it has said that it makes no tokens for this server. */
  omitsResource?: boolean;
  /** The person is asked, which some issuers need before they give a refresh token. */
  asksConsent?: boolean;
}

/** What must be kept, in secret, while somebody is at the issuer. */
export interface Attempt extends IssuerTerms {
  request: CodeRequest;
  scope: string;
}

/** What gets new tokens while the person is away. */
export interface OfflineGrant {
  client: oauth.Client;
  refreshToken: string;
  scope: string;
  omitsResource?: boolean;
}

export interface Tokens {
  accessToken: string;
  idClaims?: JsonObject;
  grant?: OfflineGrant;
}

/** The catalogue as an OAuth client of the server's own issuer. It gets the very tokens that a host would. */
export class IssuerClient {
  readonly #options: IssuerOptions;
  readonly #redirectUri: string;
  readonly #issuer = remembered(() => this.#discover());
  readonly #client = remembered(() => this.#findClient());

  constructor(options: IssuerOptions) {
    this.#options = options;
    this.#redirectUri = new URL("catalogue/callback", options.resource).href;
  }

  /** An administrator has registered its client, and so may have consented for everybody. */
  get isVouchedFor(): boolean {
    return this.#options.client !== undefined;
  }

  /** Whether a refresh token is wanted, and the issuer says that it gives them. */
  async mayGetRefreshToken(): Promise<boolean> {
    const { scopes_supported: scopes, grant_types_supported: grants } = await this.#issuer();
    const isOffered = Boolean(scopes?.includes(OFFLINE_SCOPE) || grants?.includes("refresh_token"));
    return this.#options.wantsRefreshToken && isOffered;
  }

  /**
   * The attempt names its client, so that any replica can finish what this one has begun. `earlier` is the one that this
   * person has consented to, which may be another replica's.
   */
  async begin(earlier: oauth.Client | undefined, terms: IssuerTerms): Promise<{ page: string; attempt: Attempt }> {
    const { requiredScopes = [], wantsRefreshToken } = this.#options;
    const issuer = await this.#issuer();
    const client = (!this.isVouchedFor && earlier) || (await this.#client());
    // An OpenID Connect issuer need not list its scopes, but must list how it signs ID tokens.
    const offered = issuer.scopes_supported ?? (issuer.id_token_signing_alg_values_supported ? IDENTITY_SCOPES : []);
    const identity = IDENTITY_SCOPES.filter((scope) => offered.includes(scope));
    const offline = wantsRefreshToken && offered.includes(OFFLINE_SCOPE) ? [OFFLINE_SCOPE] : [];
    const scope = [...new Set([...identity, ...offline, ...requiredScopes])].join(" ");

    const { page, request } = await requestCode(await this.#authority(terms), client, this.#redirectUri, {
      scope,
      prompt: terms.asksConsent && "consent",
      // Google's way to ask for a refresh token. Other issuers must ignore what they do not know.
      access_type: wantsRefreshToken && offline.length === 0 && "offline",
    });
    return { page, attempt: { ...terms, request, scope } };
  }

  async finish(attempt: Attempt, received: URLSearchParams): Promise<Tokens> {
    const { request, omitsResource } = attempt;
    const response = await redeemCode(await this.#authority(attempt), request, received);
    const refreshToken = response.refresh_token;
    const scope = findGrantedScope(attempt.scope, response);
    const grant = refreshToken ? { client: request.client, refreshToken, scope, omitsResource } : undefined;
    return readTokens(response, grant);
  }

  /** Gives nothing if the issuer refuses, and throws if it cannot say. */
  async refresh(grant: OfflineGrant): Promise<Tokens | undefined> {
    // Its secret may have been changed since.
    const client = this.#options.client?.id === grant.client.client_id ? await this.#client() : grant.client;
    const response = await refreshTokens(await this.#authority(grant), client, grant.refreshToken, grant.scope);
    const refreshToken = response?.refresh_token ?? grant.refreshToken;
    return response && readTokens(response, { ...grant, client, refreshToken });
  }

  /** OpenID Connect lets an issuer give all claims but `sub` only here. Gives nothing if it has none for this token. */
  async fetchUserInfo(accessToken: string, subject: string): Promise<JsonObject | undefined> {
    const issuer = await this.#issuer();
    if (!issuer.userinfo_endpoint) return undefined;
    // The request names no client, and only a signed answer would be checked against one.
    const client = { client_id: this.#options.client?.id ?? CLIENT_RECORD };
    const response = await oauth.userInfoRequest(issuer, client, accessToken, HTTP);
    if (!isRefusal(response)) return oauth.processUserInfoResponse(issuer, client, subject, response);
    await response.body?.cancel();
    return undefined;
  }

  async #authority({ omitsResource }: IssuerTerms): Promise<{ issuer: oauth.AuthorizationServer; resource?: string }> {
    return { issuer: await this.#issuer(), resource: omitsResource ? undefined : this.#options.resource };
  }

  async #discover(): Promise<oauth.AuthorizationServer> {
    const issuer = (await discoverIssuer(this.#options.issuer, "authorization_endpoint")) as oauth.AuthorizationServer;
    const { authorization_endpoint, token_endpoint, registration_endpoint, userinfo_endpoint } = issuer;
    const endpoints = [authorization_endpoint, token_endpoint, registration_endpoint, userinfo_endpoint];
    const exposed = endpoints.find((endpoint) => endpoint !== undefined && !isPrivate(endpoint));
    if (exposed) throw new Error(`'${exposed}' is not an https URL`);
    return issuer;
  }

  /** An issuer takes only so many clients, so one is kept for as long as the issuer has it. */
  async #findClient(): Promise<oauth.Client> {
    const { client: given, clients, seal } = this.#options;
    if (given) return { client_id: given.id, client_secret: given.secret };
    const issuer = await this.#issuer();
    const binding = `${issuer.issuer} ${this.#redirectUri} ${this.#options.wantsRefreshToken}`;
    return clients.withLock(CLIENT_RECORD, async () => {
      const record = await clients.read(CLIENT_RECORD);
      const kept = record && (await seal.open<oauth.Client>(record.sealed, binding));
      if (kept && (await isRegistered(issuer, { ...kept, redirect_uris: [this.#redirectUri] }))) return kept;
      const client = await this.#register(issuer);
      await clients.write(CLIENT_RECORD, { sealed: await seal.close(client, binding) });
      return client;
    });
  }

  async #register(issuer: oauth.AuthorizationServer): Promise<oauth.Client> {
    const mayRefresh = await this.mayGetRefreshToken();
    const described = {
      client_name: "Cuecard catalogue",
      redirect_uris: [this.#redirectUri],
      grant_types: mayRefresh ? ["authorization_code", "refresh_token"] : ["authorization_code"],
    };
    const registered = await register(issuer, described, "--catalogue-client-id");
    // No more than a cookie must carry.
    const { client_id, client_secret, token_endpoint_auth_method, id_token_signed_response_alg } = registered;
    return { client_id, client_secret, token_endpoint_auth_method, id_token_signed_response_alg };
  }
}

/** An issuer may list only the access token's scopes. A refresh needs the ID token's too, to hear of a new address. */
function findGrantedScope(asked: string, response: oauth.TokenEndpointResponse): string {
  const claims = oauth.getValidatedIdTokenClaims(response);
  const signs: Record<string, unknown> = { openid: claims?.sub, profile: claims?.name, email: claims?.email };
  const ofIdToken = asked.split(" ").filter((scope) => signs[scope] !== undefined);
  return [...new Set([...(response.scope ?? asked).split(" "), ...ofIdToken])].join(" ").trim();
}

function readTokens(response: oauth.TokenEndpointResponse, grant: OfflineGrant | undefined): Tokens {
  return { accessToken: response.access_token, idClaims: oauth.getValidatedIdTokenClaims(response), grant };
}

/** Shares one result among all who ask. A failure is not kept. */
function remembered<Value>(find: () => Promise<Value>): () => Promise<Value> {
  let known: Promise<Value> | undefined;
  let until = 0;
  return () => {
    if (known && Date.now() < until) return known;
    until = Date.now() + REMEMBER_MS;
    known = find();
    known.catch(() => {
      until = 0;
    });
    return known;
  };
}
