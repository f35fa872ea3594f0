import { isStringList } from "../protocol/guards.js";
import type { LooseObject } from "../protocol/types.js";
import { refuseUnknownKeys } from "../support/keys.js";

export interface UserInfo {
  userId: string;
  roles: string[];
  permissions: string[];
  name?: string;
  username?: string;
  email?: string;
}

/** Who is calling, as handlers see it in `ctx.auth`. */
export interface AuthInfo {
  user: UserInfo;
  /** The token's claims. Empty for a local caller. */
  payload: LooseObject;
  /** Empty for a local caller. */
  accessToken: string;
  scopes: string[];
  permissions: string[];
}

/** A caller that the program itself vouches for, as on stdio and in tests. */
export interface LocalCaller {
  userId?: string;
  roles?: readonly string[];
  permissions?: readonly string[];
}

/** A known caller. The rule check reads these fields, which a handler that changes `ctx.auth` cannot reach. */
export class Caller {
  readonly userId: string;
  /** What the entries of `people` that have an `@` match: a verified address, or the name of a key or a local caller. */
  readonly address: string | undefined;
  readonly roles: ReadonlySet<string>;
  readonly permissions: ReadonlySet<string>;

  constructor(
    /** What this caller's state is kept under. Never a token. */
    readonly id: string,
    readonly auth: AuthInfo,
    /** When the caller's token runs out, in milliseconds since the epoch. */
    readonly expiresAt?: number,
    /** Aborts when the caller's key is removed or changed. */
    readonly revoked?: AbortSignal,
    /** A personal key lies in hosts' settings, so it has no admin's rights, whatever its roles. */
    readonly isPersonalKey = false,
  ) {
    this.userId = auth.user.userId;
    // Cognito writes the claim as text.
    const isVerified = auth.payload.email_verified === true || auth.payload.email_verified === "true";
    if (isVerified) this.address = auth.user.email;
    else if (/^(?:key|local):/.test(id)) this.address = this.userId;
    this.roles = new Set(auth.user.roles);
    this.permissions = new Set(auth.permissions);
  }

  static local(caller: LocalCaller): Caller {
    refuseUnknownKeys(caller, ["userId", "roles", "permissions"]);
    const { userId, roles = [], permissions = [] } = caller;
    if (!isStringList(roles) || !isStringList(permissions)) {
      throw new TypeError("A caller's roles and permissions must be lists of strings");
    }
    const user = { userId: userId ?? "local", roles: [...roles], permissions: [...permissions] };
    const auth = { user, payload: {}, accessToken: "", scopes: [], permissions: user.permissions };
    return new Caller(`local:${userId ?? JSON.stringify([roles, permissions])}`, auth);
  }
}
