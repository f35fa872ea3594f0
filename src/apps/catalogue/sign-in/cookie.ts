import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import type { Seal } from "../../../framework/core/asking/seal.js";

/** Browsers drop a cookie of more than 4096 bytes, and a token with many claims is longer than that. */
const PART_LENGTH = 3800;
/** Node takes 16 KiB of headers in all. */
const MOST_PARTS = 3;

interface CookieOptions {
  name: string;
  sameSite: "Strict" | "Lax";
  lifeSeconds: number;
}

/** A value that the browser keeps but can neither read nor change. Any replica with the same secret can open it. */
export class SealedCookie<Value> {
  readonly #seal: Seal;
  readonly #options: CookieOptions;
  readonly #partNames: string[];

  constructor(seal: Seal, options: CookieOptions) {
    this.#seal = seal;
    this.#options = options;
    this.#partNames = Array.from({ length: MOST_PARTS }, (_, index) => options.name + (index > 0 ? `-${index}` : ""));
  }

  async read(c: Context): Promise<Value | undefined> {
    const text = this.#partNames.map((name) => getCookie(c, name, "host") ?? "").join("");
    const opened = text ? await this.#seal.open<{ value: Value; until: number }>(text, this.#options.name) : undefined;
    return opened && Date.now() < opened.until ? opened.value : undefined;
  }

  async write(c: Context, value: Value): Promise<void> {
    const { name, lifeSeconds } = this.#options;
    const text = await this.#seal.close({ value, until: Date.now() + lifeSeconds * 1000 }, name);
    if (text.length > PART_LENGTH * MOST_PARTS) throw new Error("the token is too long to keep in cookies");
    this.#send(c, text);
  }

  clear(c: Context): void {
    this.#send(c, "");
  }

  #send(c: Context, text: string): void {
    // The prefix `__Host-` keeps any other site, a subdomain too, from setting it.
    const attributes = { prefix: "host", secure: true, httpOnly: true, sameSite: this.#options.sameSite } as const;
    for (const [index, name] of this.#partNames.entries()) {
      const part = text.slice(index * PART_LENGTH, (index + 1) * PART_LENGTH);
      if (part) setCookie(c, name, part, { ...attributes, maxAge: this.#options.lifeSeconds });
      else if (getCookie(c, name, "host") !== undefined) deleteCookie(c, name, attributes);
    }
  }
}
