import type { Keys } from "../access/keys.js";
import type { OAuthOptions } from "../oauth/options.js";
import type { ServerOptions } from "./options.js";
import { Server } from "./server.js";

/** A class cannot choose its type parameter by a constructor's overload, but an interface can. */
interface MCPServerConstructor {
  // The type parameter keeps `class X extends MCPServer` from meeting two overloads.
  new <Yes extends true>(options: ServerOptions & ({ oauth: OAuthOptions } | { keys: Keys })): Server<Yes>;
  new (options: ServerOptions): Server<false>;
  readonly prototype: Server;
}

/**
 * An MCP server. With the option `oauth` or `keys`, `ctx.auth` is never undefined in its handlers' types.
 *
 * @example
 * const server = new MCPServer({ name: "team", version: "1.0.0" });
 * server.prompt({ name: "standup" }, () => "Summarize what I did yesterday.");
 * await server.listen();
 */
export const MCPServer = Server as MCPServerConstructor;

export type MCPServer<HasOAuth extends boolean = boolean> = Server<HasOAuth>;
