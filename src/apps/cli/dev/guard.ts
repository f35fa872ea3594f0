import type { MiddlewareHandler } from "hono";

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];

/**
 * Whoever reaches the dev server may claim any role. So it answers only under a loopback name, which defeats DNS
 * rebinding, and to no web page but its own, not even one on another local port.
 */
export const loopbackOnly: MiddlewareHandler = async (c, next) => {
  const host = c.req.header("Host")?.toLowerCase() ?? "";
  const origin = c.req.header("Origin");
  if (!LOOPBACK_NAMES.includes(host.replace(/:\d+$/, ""))) {
    return c.text("This Host is refused: cuecard dev answers only as localhost or 127.0.0.1.", 403);
  }
  if (origin !== undefined && origin !== `http://${host}`) {
    return c.text("This Origin is refused: cuecard dev answers no web page but its own.", 403);
  }
  return next();
};
