// A session id holds what the client said in `initialize`, so the server keeps nothing and any replica can answer.
// These are only the client's own claims, so they need no seal.

import { decode, encodeURL } from "js-base64";
import { isObject } from "../protocol/guards.js";
import { parseJson } from "../protocol/json.js";
import type { ClientCapabilities, Implementation, JsonObject } from "../protocol/types.js";

export interface Claims {
  version?: string;
  /** In milliseconds since the epoch. */
  begunAt?: number;
  capabilities: ClientCapabilities;
  info: Partial<Implementation>;
}

/** Proxies refuse large headers: nginx's usual buffer for all of a response's is 4 KiB. */
const LONGEST_CLAIMS = 2048;
const LONGEST_NAME = 100;
const DEEPEST_CLAIMS = 32;
const NONCE_LENGTH = 36;

export function encodeSessionId(claims: Claims): string {
  const { capabilities, info } = claims;
  const { elicitation, sampling, roots } = capabilities;
  const clip = (text: unknown): string | undefined =>
    typeof text === "string" ? text.slice(0, LONGEST_NAME) : undefined;
  const name = { name: clip(info.name), version: clip(info.version) };
  const essentials = {
    elicitation: flagsOf(elicitation, ["form", "url"]),
    sampling: flagsOf(sampling, ["context", "tools"]),
    roots: flagsOf(roots, []),
  };
  // From the fullest to the one that always fits.
  const candidates = [
    { ...claims, info: { ...name, title: clip(info.title) } },
    { ...claims, info: name, capabilities: { ...essentials, extensions: flagsOf(capabilities.extensions) } },
    { ...claims, info: name, capabilities: essentials },
  ].map((candidate) => encodeURL(JSON.stringify(candidate)));
  return `${crypto.randomUUID()}.${candidates.find(({ length }) => length <= LONGEST_CLAIMS) ?? candidates.at(-1)}`;
}

/** A capability with its named parts, and none of their settings. */
function flagsOf(capability: unknown, parts?: string[]): JsonObject | undefined {
  if (!isObject(capability)) return undefined;
  return Object.fromEntries(
    (parts ?? Object.keys(capability)).filter((part) => capability[part]).map((part) => [part, {}]),
  );
}

/** The random part, or `undefined` if no Cuecard server made this id. */
export function nonceOf(id: string): string | undefined {
  return id[NONCE_LENGTH] === "." && id.length <= 2 * LONGEST_CLAIMS ? id.slice(0, NONCE_LENGTH) : undefined;
}

export function claimsOf(id: string): Claims {
  try {
    return readClaims(parseJson(decode(id.slice(NONCE_LENGTH + 1)), DEEPEST_CLAIMS) as JsonObject);
  } catch {
    // A client that mangles its own claims has claimed nothing.
    return readClaims({});
  }
}

export function readClaims({ version, begunAt, capabilities, info }: JsonObject): Claims {
  return {
    version: typeof version === "string" ? version : undefined,
    begunAt: typeof begunAt === "number" ? begunAt : undefined,
    capabilities: isObject(capabilities) ? capabilities : {},
    info: isObject(info) ? info : {},
  };
}
