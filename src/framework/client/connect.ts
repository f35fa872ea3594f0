import type { Implementation } from "../protocol/types.js";
import { type Credentials, RemoteEndpoint, refusalOf } from "./endpoint.js";
import { HttpClient } from "./http-client.js";
import { isPrivate } from "./server-url.js";
import type { ShowPage } from "./sign-in/grant.js";
import { StoredSignIn } from "./sign-in/stored-sign-in.js";

interface RemoteOptions {
  /** Absent if nobody is there to sign in. */
  showPage: ShowPage | undefined;
  /** How long the server may be silent. */
  patienceMs?: number;
}

/** A client of the server at `url`, which is from `serverUrl`. It uses CUECARD_TOKEN, or else the user's sign-in. */
export function connectTo(url: string, info: Implementation, { showPage, patienceMs }: RemoteOptions): HttpClient {
  const token = process.env.CUECARD_TOKEN?.trim();
  const stored = new StoredSignIn(url, showPage);
  return new HttpClient(new RemoteEndpoint(url, token ? givenToken(url, token, stored) : stored, patienceMs), info);
}

function givenToken(url: string, token: string, stored: StoredSignIn): Credentials {
  if (!/^[!-~]+$/.test(token)) throw new Error("CUECARD_TOKEN must hold the token alone, with no 'Bearer' or spaces.");
  if (!isPrivate(url)) throw new Error(`CUECARD_TOKEN is not sent to ${url}, since http would expose it. Use https.`);
  return {
    token: async () => token,
    keep: () => stored.keepKey(token),
    renew: (_, challenge) => Promise.reject(new Error(refusalOf(url, "CUECARD_TOKEN", challenge))),
  };
}
