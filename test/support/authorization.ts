// oidc-provider on loopback, and a stand-in for the person at the browser.

import { once } from "node:events";
import { createServer } from "node:http";
import { exportJWK, generateKeyPair } from "jose";
import { onTestFinished } from "vitest";

export async function listenOnLoopback(handler?, cleanUp = onTestFinished) {
  const http = createServer(handler).listen(0, "127.0.0.1");
  cleanUp(() => http.close().closeAllConnections());
  await once(http, "listening");
  return { http, origin: `http://127.0.0.1:${http.address().port}` };
}

let signingKey;

/** `roles` is by user, and is read whenever a token is made. `requests` has the path of each request. */
export async function startAuthorizationServer(
  roles,
  { registration = true, cleanUp = onTestFinished, middleware = (_, next) => next(), ...settings } = {},
) {
  const { http, origin } = await listenOnLoopback(undefined, cleanUp);
  signingKey ??= await exportJWK((await generateKeyPair("RS256", { extractable: true })).privateKey);
  // Slow to load, and most users of this file need only a port.
  const { default: Provider } = await import("oidc-provider");
  const provider = new Provider(origin, {
    jwks: { keys: [signingKey] },
    scopes: ["openid", "offline_access", "prompts"],
    extraTokenClaims: (_, { accountId }) => ({ roles: roles[accountId] }),
    features: {
      registration: { enabled: registration },
      resourceIndicators: {
        getResourceServerInfo: (_, audience) => ({ audience, scope: "prompts", accessTokenFormat: "jwt" }),
      },
    },
    ...settings,
  });
  // Its pages would make a real browser fetch a font from elsewhere.
  provider.use(async (ctx, next) => {
    await next();
    if (typeof ctx.body === "string") ctx.body = ctx.body.replace(/@import url\(.*?\);/g, "");
  });
  provider.use(middleware);
  const requests = [];
  http.on("request", (request) => requests.push(request.url.split("?")[0]));
  const started = { issuer: origin, http, requests, refreshTokens: [], isDown: false };
  provider.on("refresh_token.saved", ({ jti }) => started.refreshTokens.push(jti));
  const answer = provider.callback();
  http.on("request", (request, response) =>
    started.isDown ? response.writeHead(503).end() : answer(request, response),
  );
  return started;
}

/** Follows redirects, signs in and consents. Gives the URL at `path` to which the browser is sent back. */
export async function signIn(authorizationUrl, login, path = "/callback") {
  const cookies = new Map();
  let [url, body] = [new URL(authorizationUrl), undefined];
  for (let step = 0; step < 10 && url.pathname !== path; step++) {
    const headers = { cookie: [...cookies.values()].join("; ") };
    const response = await fetch(url, { method: body ? "POST" : "GET", body, headers, redirect: "manual" });
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    const prompt = /name="prompt" value="(\w+)"/.exec(await response.text())?.[1];
    body = prompt && new URLSearchParams({ prompt, login, password: "any" });
    url = new URL(response.headers.get("location") ?? url, url);
  }
  return url;
}

/** Signs in for a command that is running, at the address that it prints. Resolves once the command has ended. */
export async function signInFor(running, login) {
  await fetch(await signIn(await running.until(/^http\S+code_challenge\S+$/m), login));
  return running.ended;
}
