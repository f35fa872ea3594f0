// Whether a valid token is one that this server may take.

import type { JsonObject } from "../protocol/types.js";
import type { OAuthOptions } from "./options.js";
import { InvalidToken } from "./verifier.js";

/** Throws unless the token was made for this server, to be shown as a bearer token. */
export function checkRecipient(claims: JsonObject, options: OAuthOptions): void {
  // DPoP and mutual TLS bind a token to a key so that a stolen copy is useless, and no proof of that key is checked here.
  if (claims.cnf !== undefined && claims.cnf !== null) {
    throw new InvalidToken("The token is bound to a key, and this server takes only bearer tokens");
  }

  const { resource, audience = resource, audienceClaim = "aud", verifyChecksAudience } = options;
  const named = claims[audienceClaim];
  if (verifyChecksAudience && (!named || !audience)) return;
  if (!named) throw new InvalidToken(`The token has no ${audienceClaim} claim, so it may be another application's`);
  if (!overlap(named, audience)) throw new InvalidToken(`The token's ${audienceClaim} claim is wrong`);
  // One client can hold tokens for several servers.
  if (claims.aud && !overlap(claims.aud, [audience, resource].flat())) {
    throw new InvalidToken("The token's aud claim is wrong");
  }
}

function overlap(first: unknown, second: unknown): boolean {
  const others = canonicalNames(second);
  return canonicalNames(first).some((name) => others.includes(name));
}

/** A URL's scheme and host have no letter case, and a bare origin is the same with a slash (RFC 3986, 6.2). */
function canonicalNames(names: unknown): string[] {
  return [names]
    .flat()
    .filter((name) => typeof name === "string")
    .map((name) => name.replace(/^(https?:\/\/[^/?#]*)(\/$)?/i, (_, origin: string) => origin.toLowerCase()));
}
