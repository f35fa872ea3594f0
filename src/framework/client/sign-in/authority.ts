// From a server's refusal to who gives its tokens: its resource metadata (RFC 9728), then its issuer's.

import type { AuthorizationServer } from "oauth4webapi";
import { discoverIssuer, FETCH_TIMEOUT_MS, METADATA_PATH } from "../../oauth/discovery.js";
import { isStringList } from "../../protocol/guards.js";
import type { LooseObject } from "../../protocol/types.js";
import { isLoopback } from "../../support/loopback.js";
import { type Challenge, reasonOf } from "../endpoint.js";
import { messagesOf } from "../messages.js";
import { isPrivate } from "../server-url.js";
import type { Authority } from "./grant.js";

export async function findAuthority(server: string, challenge: Challenge): Promise<Authority & { scopes: string[] }> {
  try {
    if (!isPrivate(server)) throw new Error("http would expose the token. Use https");
    const { resource, authorization_servers: issuers, scopes_supported } = await resourceMetadata(server, challenge);
    if (!isStringList(issuers) || !issuers[0]) throw new Error("it names no issuer. Put a key in CUECARD_TOKEN");
    // Otherwise a server could ask for, and be sent, a token that is meant for another.
    if (!covers(resource, server)) throw new Error(`it calls itself '${resource}'. If you trust that, give that URL`);

    const issuer = await discoverIssuer(checked(issuers[0], server), "authorization_endpoint");
    for (const endpoint of [issuer.authorization_endpoint, issuer.token_endpoint]) checked(endpoint, server);
    if (issuer.registration_endpoint !== undefined) checked(issuer.registration_endpoint, server);
    const { code_challenge_methods_supported: methods = ["S256"] } = issuer;
    if (!isStringList(methods) || !methods.includes("S256")) throw new Error(`${issuer.issuer} does not offer PKCE`);

    const scopes = challenge.scope?.match(/\S+/g) ?? (isStringList(scopes_supported) ? scopes_supported : []);
    return { resource, issuer: issuer as AuthorizationServer, scopes };
  } catch (error) {
    throw new Error(`Cannot sign in to ${server}: ${reasonOf(error)}.`);
  }
}

/** Empty, if the server has none. */
async function resourceMetadata(server: string, { resource_metadata: named }: Challenge): Promise<LooseObject> {
  const { origin, pathname } = new URL(server);
  const addresses = named ? [named] : [origin + METADATA_PATH + pathname.replace(/\/$/, ""), origin + METADATA_PATH];
  for (const address of new Set(addresses)) {
    const signal = AbortSignal.timeout(FETCH_TIMEOUT_MS);
    const response = await fetch(checked(address, server), { redirect: "manual", signal });
    for await (const metadata of messagesOf(response)) if (response.ok) return metadata;
  }
  return {};
}

function covers(resource: unknown, server: string): boolean {
  if (typeof resource !== "string" || !URL.canParse(resource)) return false;
  const [outer = "", inner = ""] = [resource, server].map((url) => new URL(url).href.replace(/\/?(?:[?#].*)?$/, "/"));
  return inner.startsWith(outer);
}

/** A server elsewhere may not send the browser, or this program, to anything on this machine. */
function checked(address: unknown, server: string): string {
  const isLocal = (url: string): boolean => isLoopback(new URL(url).hostname);
  if (typeof address !== "string" || !URL.canParse(address) || !isPrivate(address)) {
    throw new Error(`'${address}' is not an https URL`);
  }
  if (isLocal(address) && !isLocal(server)) throw new Error(`it points to '${address}', on this machine`);
  return address;
}
