import { hash } from "node:crypto";
import { memoized } from "../../framework/support/memoized.js";

export const digestOf: (bytes: Uint8Array) => string = memoized((bytes) => `sha256:${hash("sha256", bytes)}`);

/** Of a file together with those that it uses. With none, it is the file's own. */
export function jointDigest(bytes: Uint8Array, others: readonly { bytes: Uint8Array }[]): string {
  if (others.length === 0) return digestOf(bytes);
  return digestOf(Buffer.from([bytes, ...others.map((other) => other.bytes)].map(digestOf).join("\n")));
}
