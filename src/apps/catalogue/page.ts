// Serves one of the prebuilt browser apps: the catalogue, or the playground.

import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { Hono, type MiddlewareHandler } from "hono";
import { secureHeaders } from "hono/secure-headers";
import { getMimeType } from "hono/utils/mime";

/** The app at `/`, and a route for each file that it needs from the build in `dist`. No request ever names a path on disk. */
export async function pageRoutes(dist: string, app: "catalogue" | "playground"): Promise<Hono> {
  const folder = join(dist, "web");
  const routes = new Hono();
  for (const file of await readdir(folder, { recursive: true })) {
    const type = getMimeType(file);
    const isPage = file.endsWith(".html");
    if (!type || (isPage && file !== `${app}.html`)) continue;
    // The assets' names hold a hash of their content.
    const caching = file.startsWith("assets") ? "max-age=31536000, immutable" : "no-cache";
    routes.get(isPage ? "/" : `/${file.replaceAll("\\", "/")}`, async (c) =>
      c.body(await readFile(join(folder, file)), 200, { "Content-Type": type, "Cache-Control": caching }),
    );
  }
  return routes;
}

/** Prompt text is untrusted. Even if it became markup, nothing in it could run, load or be sent anywhere. */
export const strictPolicy: MiddlewareHandler = secureHeaders({
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'"],
    fontSrc: ["'self'"],
    connectSrc: ["'self'"],
    imgSrc: ["'self'", "data:"],
    mediaSrc: ["data:"],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
    requireTrustedTypesFor: ["'script'"],
  },
});
