import type { JsonObject } from "../protocol/types.js";

/** Turns a token into its claims. Throws `InvalidToken`; any other error means that it could not tell. */
export interface Verifier {
  verify(token: string): Promise<JsonObject>;
  /** How long its word holds for these claims, before the token is checked again. */
  trustMs(claims: JsonObject): number;
}

/** Its message goes into a header, so it never holds anything from the token. */
export class InvalidToken extends Error {}

/** For `nbf` from an issuer whose clock runs ahead. The gate holds `exp` to the second. */
export const CLOCK_TOLERANCE_S = 30;
