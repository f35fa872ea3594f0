// Which era a request is from, and whether its headers say what its body does.

import { ModernClient, missingMeta } from "../core/client.js";
import type { Transport } from "../core/transport.js";
import { ErrorCode, MCPError } from "../protocol/errors.js";
import { objectParam } from "../protocol/guards.js";
import { checkMirrored, headerMismatch, NAME_PARAMS } from "../protocol/header-value.js";
import type { JsonObject } from "../protocol/types.js";
import { HANDSHAKE_VERSIONS, MetaKey, MODERN_VERSION, SUPPORTED_VERSIONS } from "../protocol/versions.js";
import { shorten } from "../support/text.js";

export const VERSION_HEADER = "mcp-protocol-version";

/** The client of a modern request, or `undefined` for a handshake one. Throws for one that is neither. */
export function modernClientOf(method: string, params: JsonObject, transport: Transport): ModernClient | undefined {
  const meta = objectParam(params._meta, "_meta");
  const claimed = meta[MetaKey.version];
  const announced = transport.header?.(VERSION_HEADER);

  if (typeof claimed !== "string") {
    // `initialize` negotiates a version, whatever the header says.
    if (method === "initialize") return undefined;
    checkVersion(announced);
    if (announced === MODERN_VERSION || method === "server/discover") throw missingMeta(MetaKey.version);
    return undefined;
  }

  if (transport.header && announced !== claimed) {
    throw headerMismatch(`the header MCP-Protocol-Version ${announced ? "does not match the body" : "is missing"}`);
  }
  if (claimed !== MODERN_VERSION) return checkVersion(claimed);
  if (transport.header) {
    if (transport.header("mcp-method") !== method)
      throw headerMismatch("the header Mcp-Method must name the body's method");
    const nameParam = NAME_PARAMS.get(method);
    if (nameParam) checkMirrored("Mcp-Name", transport.header("mcp-name"), params[nameParam]);
  }
  return new ModernClient(meta);
}

export function checkVersion(version: string | undefined): undefined {
  if (version === undefined || version === MODERN_VERSION || HANDSHAKE_VERSIONS.includes(version)) return;
  const data = { supported: SUPPORTED_VERSIONS, requested: shorten(version) };
  throw new MCPError(ErrorCode.UnsupportedProtocolVersion, "Unsupported protocol version", data);
}
