import { type AuthInfo, Caller } from "../access/caller.js";
import { isObject } from "../protocol/guards.js";
import type { JsonObject } from "../protocol/types.js";
import { sha256 } from "../support/hashes.js";
import type { OAuthOptions } from "./options.js";

/** The only claims whose one string is a list. Splitting any other would make an "Admin" of a "Site Admin". */
const SCOPE_CLAIMS = ["scope", "scp"];

/** Not `client_id`, which all the users of one host share. */
const IDENTITY_CLAIMS = ["sub", "userId", "username"];

/** The caller that verified claims describe. */
export async function callerOf(payload: JsonObject, accessToken: string, options: OAuthOptions): Promise<Caller> {
  const { rolesClaim, permissionsClaim = "permissions" } = options;
  const textOf = (claim: string): string | undefined =>
    (typeof payload[claim] === "string" && payload[claim]) || undefined;
  const subject = IDENTITY_CLAIMS.map((claim) => payload[claim]).find(
    (id) => (id && typeof id === "string") || typeof id === "number",
  );
  // A digest tells apart callers whose tokens name nobody, and keeps the token out of keys and logs.
  const userId = subject === undefined ? await sha256(accessToken) : String(subject);
  const roles = namesIn(payload, rolesClaim ? [rolesClaim] : ["roles", "role"]);
  const permissions = namesIn(payload, [permissionsClaim]);
  const profile = { name: textOf("name"), username: textOf("preferred_username"), email: textOf("email") };
  const auth: AuthInfo = {
    user: { userId, roles, permissions, ...profile },
    payload,
    accessToken,
    scopes: namesIn(payload, SCOPE_CLAIMS),
    permissions,
  };
  return new Caller(`user:${userId}`, auth, typeof payload.exp === "number" ? payload.exp * 1000 : undefined);
}

function namesIn(payload: JsonObject, claims: readonly string[]): string[] {
  const names = claims.flatMap((claim) => {
    const value = valueAt(payload, claim);
    return typeof value === "string" && SCOPE_CLAIMS.includes(claim) ? value.split(" ") : value;
  });
  return [...new Set(names.filter((name): name is string => typeof name === "string" && name !== ""))];
}

/** A claim's own name may hold dots, as Auth0's URLs do, and so may a step of a path. */
function valueAt(object: unknown, path: string): unknown {
  if (!isObject(object)) return undefined;
  if (Object.hasOwn(object, path)) return object[path];
  for (let dot = path.indexOf("."); dot !== -1; dot = path.indexOf(".", dot + 1)) {
    const step = path.slice(0, dot);
    const value = Object.hasOwn(object, step) ? valueAt(object[step], path.slice(dot + 1)) : undefined;
    if (value !== undefined) return value;
  }
  return undefined;
}
