import { request } from "node:http";
import type { project } from "../cli/run.js";
import { listenOnLoopback } from "../support/authorization.js";
import { openPage, type PageOptions } from "../support/browser.js";

export const SECRET = { CUECARD_SECRET: "a long random value, the same for every replica" };

/** Runs `serve --catalogue`, and gives the address of its pages. */
export async function serveCatalogue(space: ReturnType<typeof project>, args: string[], env = {}) {
  const running = await space.serveHttp([...args, "--catalogue"], env);
  return { ...running, url: new URL("/", running.url).href };
}

/** A balancer that sends each request to the next of `replicas`, which may be filled in later. */
export async function startBalancer(replicas: string[], cleanUp) {
  let turn = 0;
  const { origin } = await listenOnLoopback((req, res) => {
    const { method, headers } = req;
    const forward = request(new URL(req.url, replicas[turn++ % replicas.length]), { method, headers }, (answer) => {
      answer.pipe(res.writeHead(answer.statusCode, answer.headers));
    });
    req.pipe(forward.on("error", () => res.destroy()));
  }, cleanUp);
  return `${origin}/`;
}

/** What the page does, without a browser. */
export function visitorAt(url: string, cookie = "") {
  const get = (route: string, query = {}) =>
    fetch(`${url}catalogue/${route}?${new URLSearchParams(query)}`, { headers: { cookie }, redirect: "manual" });
  const post = (route: string, body: unknown, headers = {}) =>
    fetch(`${url}catalogue/${route}`, {
      method: "POST",
      headers: { cookie, "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
    });
  const json = async (route: string, query = {}) => (await get(route, query)).json();
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  return {
    cookie,
    get,
    post,
    json,
    names: async () => (await json("contents")).cards.map(({ listing }) => listing.name),
    preview: (method: string, params = {}, headers = {}) =>
      post("preview", { jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } }, headers),
  };
}

export function cookiesOf(response: Response) {
  return response.headers
    .getSetCookie()
    .map((line) => line.split(";")[0])
    .filter((pair) => !pair.endsWith("="))
    .join("; ");
}

export async function withKey(url: string, key: string) {
  return visitorAt(url, cookiesOf(await visitorAt(url).post("sign-in", { key })));
}

/** Adds a key to keys.json for each name, with its roles. */
export async function addKeys(space: ReturnType<typeof project>, roles: Record<string, string>) {
  const keys: Record<string, string> = {};
  for (const name in roles) {
    keys[name] = (await space.run(["keys", "add", name, "--roles", roles[name], "--keys", "keys.json"])).stdout.trim();
  }
  return keys;
}

/** Opens a page of the catalogue in a browser, and signs in. */
export async function openWithKey(address: string, key: string, options?: PageOptions) {
  const opened = await openPage(address, options);
  await opened.page.getByLabel("Key").fill(key);
  await opened.button("Sign in with a key").click();
  await opened.button(/^Signed in as/).waitFor();
  return opened;
}

/** The same through oidc-provider's own pages. */
export async function openAtIssuer(address: string, issuer: string, login: string, options?: PageOptions) {
  const opened = await openPage(address, { ...options, alsoVisits: issuer });
  const { page, button } = opened;
  await page.getByRole("link", { name: "Sign in" }).click();
  await page.locator("[name=login]").fill(login);
  await page.locator("[name=password]").fill("any");
  await button("Sign-in").click();
  await button("Continue").click();
  await button(`Signed in as ${login}`).waitFor();
  return opened;
}
