import { fromUint8Array } from "js-base64";

/** In base64url. */
export async function sha256(text: string): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return fromUint8Array(new Uint8Array(digest), true);
}

/** FNV-1a, of 32 bits, since the web's own digests are all asynchronous. It keeps a name short, and guards nothing. */
export function shortHash(text: string): number {
  let hash = 0x811c9dc5;
  for (const byte of new TextEncoder().encode(text)) hash = Math.imul(hash ^ byte, 0x01000193);
  return hash >>> 0;
}
