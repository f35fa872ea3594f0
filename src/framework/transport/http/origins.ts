// Keeps web pages from reaching a server that is not meant for them, by a foreign origin or by DNS rebinding.

import { isLoopback } from "../../support/loopback.js";
import { shorten } from "../../support/text.js";
import type { HeaderMap } from "./http-error.js";
import type { HttpTransport } from "./http-transport.js";

export interface OriginOptions {
  /** Origins whose pages may call the server, with CORS; `"*"` for any. Default: loopback, without CORS. */
  allowedOrigins?: readonly string[];
  /** Host names that it answers to besides loopback; `"*"` for any. Checked when set, or when it listens on loopback only. */
  allowedHosts?: readonly string[];
}

export class OriginPolicy {
  readonly #origins: ReadonlySet<string> | undefined;
  readonly #hosts: ReadonlySet<string>;
  readonly #alwaysChecksHost: boolean;
  /** Nearly every request has the Host of the one before. */
  #lastGoodHost: string | undefined;

  constructor({ allowedOrigins, allowedHosts }: OriginOptions, resource: string | undefined) {
    this.#origins = allowedOrigins && new Set(allowedOrigins.map(normalOrigin));
    const hosts = [...(allowedHosts ?? []), ...(resource ? [new URL(resource).hostname] : [])];
    this.#hosts = new Set(hosts.map((host) => host.toLowerCase()));
    this.#alwaysChecksHost = allowedHosts !== undefined;
  }

  /** Why the request is refused, if it is. */
  objection(request: HttpTransport): string | undefined {
    const origin = request.header("origin");
    if (origin !== undefined && !this.#allowsOrigin(origin)) {
      return `The origin '${shorten(origin)}' is not allowed. Add it to allowedOrigins, or --allowed-origins.`;
    }
    return this.objectionToHost(request);
  }

  /** The part that holds for the server's own pages too. */
  objectionToHost(request: HttpTransport): string | undefined {
    if (!this.#alwaysChecksHost && !request.isLoopbackOnly) return undefined;
    const host = request.header("host") ?? "";
    if (host !== this.#lastGoodHost && !this.#allowsHost(host.toLowerCase())) {
      return `The host '${shorten(host)}' is not allowed. Add it to allowedHosts, or --allowed-hosts.`;
    }
    this.#lastGoodHost = host;
    return undefined;
  }

  /** For a request that has met no objection. */
  corsHeaders(request: HttpTransport): HeaderMap | undefined {
    const origin = this.#origins && request.header("origin");
    if (!origin) return undefined;
    const granted = { "access-control-allow-origin": origin, vary: "origin" };
    if (request.method !== "OPTIONS") {
      return { ...granted, "access-control-expose-headers": "mcp-session-id, www-authenticate, retry-after" };
    }
    return {
      ...granted,
      "access-control-allow-methods": "GET, POST, DELETE",
      // Mcp-Param-* headers have no fixed names.
      "access-control-allow-headers": request.header("access-control-request-headers") ?? "*",
      "access-control-max-age": "7200",
    };
  }

  #allowsOrigin(origin: string): boolean {
    if (this.#origins) return this.#origins.has(origin) || this.#origins.has("*");
    return isLoopback(origin.replace(/^https?:\/\//, ""));
  }

  #allowsHost(host: string): boolean {
    return isLoopback(host) || [host, host.replace(/:\d+$/, ""), "*"].some((name) => this.#hosts.has(name));
  }
}

/** As a browser sends it: no path, no usual port, in lower case. */
function normalOrigin(origin: string): string {
  return /^https?:/i.test(origin) ? new URL(origin).origin : origin;
}
