import type { AuthorizationServer, Client } from "oauth4webapi";

/** Takes the user to the page at which they sign in. */
export type ShowPage = (url: string) => void;

/** The user was sent to sign in, or could not be, and has no token. */
export class SignInError extends Error {}

/** Who gives a server's tokens. */
export interface Authority {
  /** The server's own identifier (RFC 8707), which tokens are asked for. Absent if the issuer makes none for it. */
  resource?: string;
  issuer: AuthorizationServer;
}

/** What a sign-in to one server leaves. */
export interface Grant extends Authority {
  client: Client;
  /** What was asked for. */
  scopes: string[];
  /** What the issuer gave, as it wrote it. */
  grantedScope?: string;
  /** The issuer gave this client no refresh token without asking the user, so the next sign-in has it ask. */
  needsConsent?: boolean;
  accessToken: string;
  refreshToken?: string;
}
