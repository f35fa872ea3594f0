// What a host sends with each request: `https://with+team+extras:KEY@example.com/hosts/codex.git`. A host keeps that
// URL and nothing else, so the user's name in it is where a person's choices are kept.

import { HttpError } from "../../framework/transport/http/http-error.js";

export interface HostCredentials {
  /** As the gate takes it. */
  readonly authorization: string | undefined;
  /** The plugins or sources that the person subscribes to. */
  readonly subscribed: readonly string[];
}

const BASIC = /^basic +(\S+)$/i;
const MARK = "with";
/** A name becomes a folder's. */
const NAME = /^[\p{L}\p{N}][\p{L}\p{N}._-]{0,99}$/u;
const MOST_NAMES = 500;

export function readCredentials(authorization: string | undefined): HostCredentials {
  const encoded = BASIC.exec(authorization ?? "")?.[1];
  if (encoded === undefined) return { authorization, subscribed: [] };
  const [user = "", ...rest] = Buffer.from(encoded, "base64").toString().split(":");
  const [mark, ...names] = user.split("+");
  if (names.length > MOST_NAMES) throw new HttpError(400, `The URL may name at most ${MOST_NAMES} plugins.`);
  return {
    authorization: `Bearer ${rest.join(":") || user}`,
    subscribed: mark === MARK ? [...new Set(names)].filter((name) => NAME.test(name)).sort() : [],
  };
}

export function withCredentials(url: URL, key: string | undefined, subscribed: readonly string[] = []): string {
  const result = new URL(url);
  const user = [MARK, ...subscribed.slice(0, MOST_NAMES).map(encodeURIComponent)].join("+");
  if (key !== undefined || subscribed.length > 0) {
    result.username = subscribed.length > 0 ? user : "key";
    result.password = encodeURIComponent(key ?? "none");
  }
  return result.href;
}
