import type { MiddlewareHandler } from "hono";

/**
 * Refuses a POST that another site's page has made the browser send. Browsers say where a request comes from in
 * `Sec-Fetch-Site`, and older ones in `Origin`. No form can send JSON, and no other page may without CORS.
 */
export const ownPagesOnly: MiddlewareHandler = async (c, next) => {
  if (c.req.method !== "POST") return next();
  const [site, origin] = [c.req.header("Sec-Fetch-Site"), c.req.header("Origin")];
  const isOwn = site ? site === "same-origin" : !origin || origin.replace(/^https?:\/\//, "") === c.req.header("Host");
  if (!isOwn) return c.text("The catalogue takes this only from its own pages.", 403);
  if (!/^application\/json\s*(;|$)/i.test(c.req.header("Content-Type") ?? ""))
    return c.text("The body must be JSON.", 415);
  return next();
};
