import type { webcrypto } from "node:crypto";
import { fromUint8Array, toUint8Array } from "js-base64";

const NONCE_BYTES = 12;
const BASE64URL = /^[\w-]*$/;
const utf8 = new TextEncoder();

/** Encrypts with AES-256-GCM. A sealed text opens only with the same `binding`, which is not stored in it. */
export class Seal {
  readonly #secrets: readonly string[] | undefined;
  #keys: Promise<webcrypto.CryptoKey[]> | undefined;

  constructor(secret: string | readonly string[] | undefined) {
    this.#secrets = typeof secret === "string" ? [secret] : secret;
  }

  async close(value: unknown, binding: string): Promise<string> {
    const [key] = await this.#deriveKeys();
    const iv = crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
    const cipher = { name: "AES-GCM", iv, additionalData: utf8.encode(binding) };
    const sealed = await crypto.subtle.encrypt(cipher, key as webcrypto.CryptoKey, utf8.encode(JSON.stringify(value)));
    return fromUint8Array(iv, true) + fromUint8Array(new Uint8Array(sealed), true);
  }

  /** `undefined` if the text was altered, or sealed with another secret or binding. */
  async open<T>(text: string, binding: string): Promise<T | undefined> {
    if (!BASE64URL.test(text) || text.length % 4 === 1) return undefined;
    const bytes = toUint8Array(text);
    // The last character has spare bits, which would give one state several spellings.
    if (fromUint8Array(bytes, true) !== text) return undefined;

    const cipher = { name: "AES-GCM", iv: bytes.subarray(0, NONCE_BYTES), additionalData: utf8.encode(binding) };
    for (const key of await this.#deriveKeys()) {
      const plain = await crypto.subtle.decrypt(cipher, key, bytes.subarray(NONCE_BYTES)).catch(() => undefined);
      if (plain) return JSON.parse(new TextDecoder().decode(plain));
    }
    return undefined;
  }

  #deriveKeys(): Promise<webcrypto.CryptoKey[]> {
    this.#keys ??= Promise.all((this.#secrets ?? [crypto.randomUUID()]).map(deriveKey));
    return this.#keys;
  }
}

async function deriveKey(secret: string): Promise<webcrypto.CryptoKey> {
  const material = await crypto.subtle.importKey("raw", utf8.encode(secret), "HKDF", false, ["deriveKey"]);
  const derivation = {
    name: "HKDF",
    hash: "SHA-256",
    salt: new Uint8Array(),
    info: utf8.encode("cuecard requestState"),
  };
  return crypto.subtle.deriveKey(derivation, material, { name: "AES-GCM", length: 256 }, false, ["encrypt", "decrypt"]);
}
