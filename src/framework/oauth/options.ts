import { isStringList } from "../protocol/guards.js";
import type { LooseObject } from "../protocol/types.js";
import { refuseUnknownKeys } from "../support/keys.js";
import type { MaybePromise } from "../support/maybe-promise.js";

interface CommonOptions {
  /** What a token's `aud` must hold. Default: `resource`. */
  audience?: string | readonly string[];
  /** The claim that `audience` is looked for in, such as `client_id` for Cognito. Default: `aud`. */
  audienceClaim?: string;
  /** Scopes that every call needs. A token without them gets 403. */
  requiredScopes?: readonly string[];
  /** The claim that holds roles, or a path such as `realm_access.roles`. Default: `roles` and `role`. */
  rolesClaim?: string;
  /** The claim that holds permissions, or a path. Default: `permissions`. */
  permissionsClaim?: string;
}

export interface JwtOptions extends CommonOptions {
  /** The authorization server, exactly as its tokens' `iss` has it. */
  issuer: string;
  /** This server's public URL, such as `https://prompts.example.com/mcp`. */
  resource: string;
  /** Default: found through the issuer's metadata. */
  jwksUri?: string;
  verify?: undefined;
  verifyChecksAudience?: undefined;
}

export interface OpaqueTokenOptions extends CommonOptions {
  issuer?: string;
  resource?: string;
  /**
   * Gives a token's claims (`aud`, `sub`, `exp`, `roles`, …), or the `Response` that holds them, within five seconds.
   * To refuse it, give nothing or throw. An outage, or an `MCPError` of code `Unavailable`, gives 503.
   */
  verify(token: string, context: { signal: AbortSignal }): MaybePromise<LooseObject | undefined | null | false>;
  /** Says that `verify` takes only tokens that were made for this server, so that its claims need no `aud`. */
  verifyChecksAudience?: boolean;
}

export type OAuthOptions = JwtOptions | OpaqueTokenOptions;

const OPTIONS = `issuer resource jwksUri audience audienceClaim requiredScopes rolesClaim permissionsClaim verify
  verifyChecksAudience`.split(/\s+/);

/** Throws for an option that cannot work. */
export function checkOAuth(oauth: OAuthOptions): void {
  refuseUnknownKeys(oauth, OPTIONS, { scopes: "requiredScopes" });
  for (const name of ["issuer", "resource", "jwksUri"] as const) {
    const url = (oauth as JwtOptions)[name];
    const mayBeAbsent = name === "jwksUri" || typeof oauth.verify === "function";
    expect(url === undefined ? mayBeAbsent : /^https?:\/\//.test(url) && URL.canParse(url), `${name} must be a URL`);
  }
  const { resource, audience, audienceClaim, verify, verifyChecksAudience, requiredScopes = [] } = oauth;
  const audiences = [audience ?? resource ?? []].flat();
  expect(isStringList(audiences) && audiences.every(Boolean), "audience must be a string or a list of strings");
  expect(!audienceClaim || audience !== undefined, "audienceClaim needs oauth.audience");
  expect(
    !verifyChecksAudience || (verifyChecksAudience === true && !!verify),
    "verifyChecksAudience must be true, beside verify",
  );
  expect(
    audiences.length > 0 || !!verifyChecksAudience,
    "resource or oauth.audience must say whom tokens are for. If verify checks that itself, set oauth.verifyChecksAudience",
  );
  const areScopes = isStringList(requiredScopes) && requiredScopes.every((scope) => /^[!#-[\]-~]+$/.test(scope));
  expect(areScopes, "requiredScopes must be a list of scopes, one to a string");
}

function expect(holds: boolean, rule: string): void {
  if (!holds) throw new TypeError(`MCPServer: oauth.${rule}`);
}
