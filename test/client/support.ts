import { join } from "node:path";
import { text } from "node:stream/consumers";
import { only, startInProcess } from "../cli/in-process.js";
import { workspace } from "../cli/run.js";
import { listenOnLoopback } from "../support/authorization.js";
import { makeServer } from "../support/server.js";

/** A workspace whose commands have a home folder of their own, no browser, and none of this machine's settings. */
export function machine(files = {}) {
  const space = workspace({ "home/.keep": "", ...files });
  const home = join(space.cwd, "home");
  const base = only({ PATH: process.env.PATH, HOME: home, BROWSER: "true" });
  const start = (args, env = {}) => space.start(args, { ...base, ...env });
  const run = (args, env = {}) => space.run(args, { env: { ...base, ...env } });
  const runApart = (args, env = {}) => start(args, env).ended;
  const startHere = (args, env = {}) => startInProcess(args, { cwd: space.cwd, env: { ...base, ...env } });
  return { ...space, home, start, startHere, run, runApart };
}

/** A server that takes the issuer's tokens. `requests` has the headers of each request to /mcp. */
export async function protectedServer(issuer, oauth = {}) {
  const { http, origin } = await listenOnLoopback();
  const url = `${origin}/mcp`;
  const server = makeServer({ oauth: { issuer, resource: url, requiredScopes: ["prompts"], ...oauth } });
  const requests = [];
  http.on("request", (request) => request.url === "/mcp" && requests.push(request.headers));
  http.on("request", server.nodeHandler);
  return { server, url, http, requests };
}

/** A server of revision 2026-07-28 whose methods are `methods`. One that answers by itself gives nothing. */
export async function scriptedServer(methods, capabilities = {}) {
  const calls = [];
  const { origin } = await listenOnLoopback(async (request, response) => {
    const { id, method, params } = JSON.parse((await text(request)) || "{}");
    calls.push({ method, params });
    const all = { "server/discover": () => ({ supportedVersions: ["2026-07-28"], capabilities }), ...methods };
    const send = (status, fields) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ id, ...fields }));
    if (!all[method]) return send(404, { error: { code: -32601, message: "Method not found" } });
    try {
      const result = await all[method](params, response, id);
      if (!response.headersSent) send(200, { result });
    } catch ({ code = -32603, message }) {
      send(200, { error: { code, message } });
    }
  });
  return { url: `${origin}/mcp`, calls };
}
