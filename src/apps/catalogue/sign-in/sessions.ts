// A session is a sealed token or key, which the server's own gate checks again at every request.

import type { Context } from "hono";
import type { Client } from "oauth4webapi";
import type { Caller } from "../../../framework/access/caller.js";
import { Seal } from "../../../framework/core/asking/seal.js";
import type { ServerInternals } from "../../../framework/server/internals.js";
import { hashOf } from "../../../framework/storage/key-records.js";
import type { Records } from "../../../framework/storage/records.js";
import { HttpError } from "../../../framework/transport/http/http-error.js";
import { SealedCookie } from "./cookie.js";
import type { Identities, IssuedIdentity } from "./identity.js";

const SESSION_SECONDS = 12 * 3600;
const MOST_SIGN_OUTS = 100;

/** `client` is set after a sign-in at the issuer. */
type Credential =
  | { token: string; client?: Client; profile?: IssuedIdentity["profile"] }
  | { identity: IssuedIdentity; client: Client };

/** `serial` tells one person's sessions apart, and orders them: it is when this one began, with a random fraction. */
type BrowserSession = Credential & { holder: string; serial: number };

/** Of one holder: the serials of the newest sessions that they have ended, in order. */
export interface SignOuts {
  serials: number[];
}

interface SignedIn {
  /** Absent if nobody has signed in, or their token or key is good no more. */
  caller?: Caller;
  isFromIssuer?: boolean;
  client?: Client;
}

export class BrowserSessions {
  readonly #server: ServerInternals;
  readonly #identities: Identities | undefined;
  readonly #signOuts: Records<SignOuts>;
  readonly #cookie: SealedCookie<BrowserSession>;

  constructor(server: ServerInternals, identities: Identities | undefined, signOuts: Records<SignOuts>) {
    this.#server = server;
    this.#identities = identities;
    this.#signOuts = signOuts;
    // The page itself needs no cookie, so a link from another site works with a strict one.
    const options = { name: "cuecard", sameSite: "Strict", lifeSeconds: SESSION_SECONDS } as const;
    this.#cookie = new SealedCookie(new Seal(server.settings.secret), options);
  }

  /** Who has sent a request. */
  async find(c: Context): Promise<SignedIn> {
    const session = await this.#read(c);
    if (!session) return {};
    return { caller: await this.#findCaller(session), isFromIssuer: Boolean(session.client), client: session.client };
  }

  /** Says whether the credential admits anybody. */
  async begin(c: Context, credential: Credential): Promise<boolean> {
    const caller = await this.#findCaller(credential);
    if (!caller) return false;
    const holder = hashOf(caller.id).slice(0, 32);
    await this.#cookie.write(c, { ...credential, holder, serial: Date.now() + Math.random() });
    return true;
  }

  /** It goes on record, so that a copy of the cookie is of no use either. */
  async end(c: Context): Promise<void> {
    const session = await this.#read(c);
    if (session) {
      const { holder, serial } = session;
      await this.#signOuts.withLock(holder, async () => {
        const serials = [...(await this.#listEnded(holder)), serial].sort((first, second) => first - second);
        await this.#signOuts.write(holder, { serials: serials.slice(-MOST_SIGN_OUTS) });
      });
    }
    this.#cookie.clear(c);
  }

  async #read(c: Context): Promise<BrowserSession | undefined> {
    const session = await this.#cookie.read(c);
    if (!session?.holder) return undefined;
    const ended = await this.#listEnded(session.holder);
    // A full list has dropped its oldest entries, so whatever is older than it counts as ended.
    const mayBeDropped = ended.length === MOST_SIGN_OUTS && session.serial < (ended[0] as number);
    return mayBeDropped || ended.includes(session.serial) ? undefined : session;
  }

  async #listEnded(holder: string): Promise<number[]> {
    return (await this.#signOuts.read(holder))?.serials ?? [];
  }

  async #findCaller(credential: Credential): Promise<Caller | undefined> {
    const identities = this.#identities;
    if ("identity" in credential) {
      const caller = await identities?.makeCaller(credential.identity, "");
      const isCurrent = caller?.expiresAt !== undefined && Date.now() < caller.expiresAt;
      return isCurrent && identities?.admits(credential.identity, caller) ? caller : undefined;
    }
    const { token, profile } = credential;
    const caller = await this.#authenticate(token);
    return caller && profile ? identities?.makeCaller({ claims: caller.auth.payload, profile }, token) : caller;
  }

  /** An outage of the issuer is no refusal, and is thrown on. */
  async #authenticate(token: string): Promise<Caller | undefined> {
    try {
      return await this.#server.serving.authenticate(`Bearer ${token}`);
    } catch (error) {
      if (error instanceof HttpError && error.status < 500) return undefined;
      throw error;
    }
  }
}
