import { decode, encode } from "js-base64";
import { ErrorCode, MCPError } from "./errors.js";
import type { LooseObject } from "./types.js";
import { MODERN_VERSION } from "./versions.js";

const PLAIN = /^[\t\x20-\x7e]*$/;
const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;
const OPENING = "=?base64?";
const CLOSING = "?=";

/** By method, the parameter that the `Mcp-Name` header mirrors. */
export const NAME_PARAMS: ReadonlyMap<string, string> = new Map([
  ["prompts/get", "name"],
  ["tools/call", "name"],
  ["resources/read", "uri"],
  ["tasks/get", "taskId"],
  ["tasks/update", "taskId"],
  ["tasks/cancel", "taskId"],
]);

/** Throws unless a header mirrors the body's value. A proxy that routes by the header must not be fooled. */
export function checkMirrored(name: string, header: string | undefined, value: unknown): void {
  if (header === undefined) {
    if (value !== undefined && value !== null) throw headerMismatch(`the header ${name} is missing`);
    return;
  }
  const text = decodeHeader(header);
  const matches =
    typeof value === "number" ? text?.trim() !== "" && Number(text) === value : text === asHeaderText(value);
  if (text === undefined || !matches) throw headerMismatch(`the header ${name} does not match the body`);
}

export function headerMismatch(reason: string): MCPError {
  return new MCPError(ErrorCode.HeaderMismatch, `Header mismatch: ${reason}.`);
}

/** `text` as a header can carry it. */
export function encodeHeader(text: string): string {
  return decodeHeader(text) === text && text.trim() === text ? text : OPENING + encode(text) + CLOSING;
}

function asHeaderText(value: unknown): unknown {
  return typeof value === "boolean" ? String(value) : value;
}

function decodeHeader(header: string): string | undefined {
  if (!header.startsWith(OPENING) || !header.endsWith(CLOSING)) return PLAIN.test(header) ? header : undefined;
  const base64 = header.slice(OPENING.length, -CLOSING.length);
  return base64.length % 4 === 0 && BASE64.test(base64) ? decode(base64) : undefined;
}

/** The headers in which a modern request repeats its body, for proxies to route by. */
export function modernHeaders({ method, params }: LooseObject): Record<string, string> {
  const nameParam = NAME_PARAMS.get(method);
  const name = nameParam && { "mcp-name": encodeHeader(params[nameParam]) };
  return { "mcp-protocol-version": MODERN_VERSION, "mcp-method": method, ...name };
}
