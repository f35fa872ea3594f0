import { hash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { withLock } from "../../storage/lock.js";
import { DamagedFile, readStored, STORAGE_FOLDER, writeStored } from "../../storage/stored.js";
import { type Challenge, type Credentials, refusalOf } from "../endpoint.js";
import { type Grant, type ShowPage, SignInError } from "./grant.js";

const FORMAT_VERSION = 1;
/** A token holds the roles that its user had when it was made, so each run refreshes it first, and then this often. */
const REFRESH_EVERY_MS = 5 * 60_000;

interface Secrets {
  grant?: Grant;
  key?: string;
}

/** The hook that reports use reads `key` from it. */
export function signInFile(server: string): string {
  const host = new URL(server).hostname.replace(/[^\w.-]/g, "");
  return join(homedir(), STORAGE_FOLDER, "tokens", `${host}-${hash("sha256", server).slice(0, 24)}.json`);
}

/** The user's sign-in to one server, in a file that only they can read. */
export class StoredSignIn implements Credentials {
  readonly #server: string;
  readonly #showPage: ShowPage | undefined;
  readonly #path: string;
  #grant: Promise<Grant | undefined> = Promise.resolve(undefined);
  #refreshAt = 0;
  /** A kept key goes before a grant, until the server refuses it. */
  #refusedKey: string | undefined;

  constructor(server: string, showPage: ShowPage | undefined) {
    this.#server = server;
    this.#showPage = showPage;
    this.#path = signInFile(server);
  }

  async token(): Promise<string | undefined> {
    const { key } = this.#read();
    if (key && key !== this.#refusedKey) return key;
    if (Date.now() >= this.#refreshAt) {
      this.#refreshAt = Date.now() + REFRESH_EVERY_MS;
      // If the issuer is down, the token that is there may still be good.
      this.#grant = this.#grant.then(() => this.#refresh().catch(() => this.#read().grant));
    }
    return (await this.#grant)?.accessToken;
  }

  async renew(refused: string | undefined, challenge: Challenge): Promise<void> {
    const stored = this.#read();
    if (refused && refused === stored.key) {
      this.#refusedKey = refused;
      if (stored.grant || (this.#showPage && challenge.resource_metadata)) return;
      throw new SignInError(`${refusalOf(this.#server, "the kept key", challenge)} Put a new one in CUECARD_TOKEN.`);
    }
    const before = this.#grant;
    const renewed = before.then((grant) => (grant?.accessToken === refused ? this.#replace(grant, challenge) : grant));
    this.#grant = renewed.catch(() => before);
    await renewed;
  }

  async keepKey(key: string): Promise<void> {
    if (this.#read().key !== key) await this.#withLock(async () => this.#write({ ...this.#read(), key }));
  }

  async #replace(refused: Grant | undefined, challenge: Challenge): Promise<Grant> {
    const [{ findAuthority }, { signIn }] = await Promise.all([import("./authority.js"), import("./oauth.js")]);
    const { scopes, ...authority } = await findAuthority(this.#server, challenge);
    // What one issuer gave is never shown to another.
    const isSame = refused?.issuer.issuer === authority.issuer.issuer && refused.resource === authority.resource;
    const earlier = isSame ? refused : undefined;
    if (earlier && challenge.error !== "insufficient_scope") {
      const grant = await this.#refresh();
      if (grant && grant.accessToken !== earlier.accessToken) return grant;
    }
    if (!this.#showPage) {
      const remedy = "Run this in a terminal once, or put a key in CUECARD_TOKEN.";
      throw new SignInError(`You are not signed in to ${this.#server}, and there is no terminal. ${remedy}`);
    }
    const allScopes = [...new Set([...(earlier?.scopes ?? []), ...scopes])];
    const grant = await signIn(authority, allScopes, earlier, this.#showPage);
    await this.#withLock(async () => this.#write({ grant }));
    return grant;
  }

  /** Under a lock, since an issuer that sees one refresh token twice ends the whole sign-in. */
  async #refresh(): Promise<Grant | undefined> {
    const stored = this.#read().grant;
    if (!stored?.refreshToken) return stored;
    const { refresh } = await import("./oauth.js");
    return this.#withLock(async () => {
      const earlier = this.#read().grant;
      const grant = earlier && (await refresh(earlier));
      if (grant) this.#write({ grant });
      return grant;
    });
  }

  #withLock<T>(work: () => Promise<T>): Promise<T> {
    mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
    return withLock(this.#path, work);
  }

  #read(): Secrets {
    try {
      const stored = readStored(this.#path, FORMAT_VERSION);
      return stored?.server === this.#server ? (stored as Secrets) : {};
    } catch (error) {
      // Signing in again mends it.
      if (error instanceof DamagedFile) return {};
      throw error;
    }
  }

  #write({ grant, key }: Secrets): void {
    const stored = { version: FORMAT_VERSION, server: this.#server, grant, key };
    writeStored(this.#path, stored, 0o600);
  }
}
