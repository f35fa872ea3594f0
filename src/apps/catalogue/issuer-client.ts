import { type AuthorizationServer, type Client, getValidatedIdTokenClaims } from "oauth4webapi";
import { isPrivate } from "../../framework/client/server-url.js";
import { type CodeRequest, redeemCode, register, requestCode } from "../../framework/client/sign-in/code-flow.js";
import { discoverIssuer } from "../../framework/oauth/discovery.js";

/** An issuer may move its endpoints, or forget a client that registered itself. */
const REMEMBER_MS = 24 * 3600_000;
/** These give a name to show. Some issuers also refuse a request with no scope at all. */
const IDENTITY_SCOPES = ["openid", "profile"];

export interface IssuerOptions {
  issuer: string;
  /** The MCP endpoint's public URL. The catalogue lies beside it. */
  resource: string;
  requiredScopes?: readonly string[];
  /** One that an administrator has registered. Without it, the catalogue registers itself. */
  client?: { id: string; secret?: string };
}

/** The catalogue as an OAuth client of the server's own issuer. It gets the very tokens that a host would. */
export class IssuerClient {
  readonly #options: IssuerOptions;
  readonly #redirectUri: string;
  readonly #issuer = remembered(() => this.#discover());
  readonly #client = remembered(() => this.#register());

  constructor(options: IssuerOptions) {
    this.#options = options;
    this.#redirectUri = new URL("catalogue/callback", options.resource).href;
  }

  /**
   * The request names its client, so that any replica can finish what this one has begun. `earlier` is the one that this
   * person has consented to, which may be another replica's.
   */
  async begin(earlier: Client | undefined): Promise<{ page: string; request: CodeRequest }> {
    const { resource, requiredScopes = [] } = this.#options;
    const issuer = await this.#issuer();
    const identity = IDENTITY_SCOPES.filter((scope) => issuer.scopes_supported?.includes(scope));
    const scope = [...new Set([...identity, ...requiredScopes])].join(" ");
    const client = (!this.#options.client && earlier) || (await this.#client());
    return requestCode({ issuer, resource }, client, this.#redirectUri, { scope });
  }

  async finish(request: CodeRequest, received: URLSearchParams): Promise<{ token: string; name?: string }> {
    const tokens = await redeemCode(
      { issuer: await this.#issuer(), resource: this.#options.resource },
      request,
      received,
    );
    const claims = getValidatedIdTokenClaims(tokens);
    return {
      token: tokens.access_token,
      name: [claims?.name, claims?.preferred_username].find((each) => typeof each === "string"),
    };
  }

  async #discover(): Promise<AuthorizationServer> {
    const issuer = (await discoverIssuer(this.#options.issuer, "authorization_endpoint")) as AuthorizationServer;
    const endpoints = [issuer.authorization_endpoint, issuer.token_endpoint, issuer.registration_endpoint];
    const exposed = endpoints.find((endpoint) => endpoint !== undefined && !isPrivate(endpoint));
    if (exposed) throw new Error(`'${exposed}' is not an https URL`);
    return issuer;
  }

  async #register(): Promise<Client> {
    const given = this.#options.client;
    if (given) return { client_id: given.id, client_secret: given.secret };
    const described = {
      client_name: "Cuecard catalogue",
      redirect_uris: [this.#redirectUri],
      grant_types: ["authorization_code"],
    };
    const registered = await register(await this.#issuer(), described, "--catalogue-client-id");
    // No more than a cookie must carry.
    const { client_id, client_secret, token_endpoint_auth_method, id_token_signed_response_alg } = registered;
    return { client_id, client_secret, token_endpoint_auth_method, id_token_signed_response_alg };
  }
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
