import { isObject } from "../protocol/guards.js";
import type { JsonObject } from "../protocol/types.js";

export const FETCH_TIMEOUT_MS = 5000;
/** Where a server names the issuer of its tokens (RFC 9728). */
export const METADATA_PATH = "/.well-known/oauth-protected-resource";

/** The issuer's RFC 8414 or OpenID Connect metadata: the first, in the specification's order, that has `needed`. */
export async function discoverIssuer<Key extends string>(
  issuer: string,
  needed: Key,
): Promise<JsonObject & Record<"issuer" | Key, string>> {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, "");
  const addresses = new Set([
    `${origin}/.well-known/oauth-authorization-server${path}`,
    `${origin}/.well-known/openid-configuration${path}`,
    `${origin}${path}/.well-known/openid-configuration`,
  ]);

  let otherIssuer = "";
  for (const address of addresses) {
    const response = await fetch(address, { redirect: "manual", signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) });
    const metadata: unknown = await response.json().catch(() => undefined);
    if (!response.ok || !isObject(metadata) || typeof metadata[needed] !== "string") continue;
    if (metadata.issuer === issuer) return metadata as Record<"issuer" | Key, string>;
    otherIssuer = ` Its metadata names the issuer '${metadata.issuer}'.`;
  }
  throw new Error(`Found no metadata with ${needed} for the issuer '${issuer}'.${otherIssuer}`);
}
