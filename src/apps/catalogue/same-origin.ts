import type { Context, MiddlewareHandler } from "hono";

/**
 * Refuses a POST that another site's page has made the browser send. Browsers say where a request comes from in
 * `Sec-Fetch-Site`, and older ones in `Origin`. No form can send JSON, and no other page may without CORS.
 */
export const ownPagesOnly: MiddlewareHandler = async (c, next) => {
  if (c.req.method !== "POST") return next();
  if (!isFromOwnPage(c)) return c.text("The catalogue takes this only from its own pages.", 403);
  const isJson = /^application\/json\s*(;|$)/i.test(c.req.header("Content-Type") ?? "");
  return isJson ? next() : c.text("The body must be JSON.", 415);
};

function isFromOwnPage({ req }: Context): boolean {
  const site = req.header("Sec-Fetch-Site");
  if (site) return site === "same-origin";
  const origin = req.header("Origin");
  return !origin || origin.replace(/^https?:\/\//, "") === req.header("Host");
}
