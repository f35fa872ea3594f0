// Who has signed in, from what the issuer gave.

import type { Caller } from "../../../framework/access/caller.js";
import { callerOf } from "../../../framework/oauth/claims.js";
import type { OAuthOptions } from "../../../framework/oauth/options.js";
import type { JsonObject } from "../../../framework/protocol/types.js";
import type { ServerInternals } from "../../../framework/server/internals.js";
import { HttpError } from "../../../framework/transport/http/http-error.js";
import type { IssuerClient, Tokens } from "./issuer-client.js";

export interface IssuedIdentity {
  /** Those of a token for this server, or else the ID token's. `sub` is the user's id. */
  claims: JsonObject;
  /** What the ID token adds to a token for this server, which often lacks a name and an address. */
  profile?: JsonObject;
  /** The issuer made no token for this server. Anybody may have an account there, so `people` must name them. */
  needsNaming?: boolean;
}

export class Identities {
  readonly #server: ServerInternals;
  readonly #oauth: OAuthOptions;
  readonly #issuer: IssuerClient;

  constructor(server: ServerInternals, oauth: OAuthOptions, issuer: IssuerClient) {
    this.#server = server;
    this.#oauth = oauth;
    this.#issuer = issuer;
  }

  /** Nothing, if these tokens admit nobody. A refresh may bring no ID token, and then `earlier` fills in. */
  async identify(tokens: Tokens, earlier?: IssuedIdentity): Promise<IssuedIdentity | undefined> {
    if (earlier?.needsNaming) return this.#identifyByOpenId(tokens, earlier);
    try {
      const caller = (await this.#server.serving.authenticate(`Bearer ${tokens.accessToken}`)) as Caller;
      const profile = tokens.idClaims ? readProfile(tokens.idClaims) : earlier?.profile;
      return { claims: { ...caller.auth.payload, sub: caller.userId }, profile };
    } catch (error) {
      if (!(error instanceof HttpError) || error.status >= 500) throw error;
      // With 403 the token is for this server, and the issuer has withheld a scope from this person.
      return error.status === 401 ? this.#identifyByOpenId(tokens) : undefined;
    }
  }

  makeCaller({ claims, profile }: IssuedIdentity, accessToken: string): Promise<Caller> {
    return callerOf({ ...claims, ...profile }, accessToken, this.#oauth);
  }

  /** Throws while the library cannot say, since a broken manifest would otherwise empty everybody's laptop. */
  admits({ needsNaming }: IssuedIdentity, caller: Caller): boolean {
    const { registry } = this.#server;
    if (!needsNaming || registry.names(caller)) return true;
    if (registry.isReady && !registry.isIncomplete) return false;
    throw new HttpError(503, "The library cannot be read just now, so it cannot say who is let in.");
  }

  async #identifyByOpenId(
    { accessToken, idClaims }: Tokens,
    earlier?: IssuedIdentity,
  ): Promise<IssuedIdentity | undefined> {
    const subject = idClaims?.sub ?? earlier?.claims.sub;
    if (typeof subject !== "string") return undefined;
    const userInfo = await this.#issuer.fetchUserInfo(accessToken, subject);
    if (!idClaims && !userInfo) return undefined;
    // An address and the word that it is verified must come from one place.
    const address = readAddress(userInfo?.email_verified === undefined && idClaims?.email ? idClaims : userInfo);
    return { claims: { ...idClaims, ...userInfo, ...address }, needsNaming: true };
  }
}

function readProfile(idClaims: JsonObject): JsonObject {
  const name = idClaims.name ?? idClaims.preferred_username;
  const address = idClaims.email_verified === undefined ? {} : readAddress(idClaims);
  return name === undefined ? address : { name, ...address };
}

function readAddress(claims: JsonObject | undefined): JsonObject {
  return { email: claims?.email ?? "", email_verified: claims?.email_verified ?? false };
}
