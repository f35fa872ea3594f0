import { once } from "node:events";
import { createServer } from "node:http";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { onTestFinished } from "vitest";
import { handshakeServer } from "../fixtures/handshake-server.js";
import { fixturePath } from "../support/clients.js";
import { makeServer } from "../support/server.js";

export const names = (listings) => listings.map(({ name }) => name);

export async function mounting(target, options = {}, serverOptions = {}) {
  const server = makeServer(serverOptions);
  await server.mount(target, options);
  return server;
}

/** Serves a handler on loopback. `requests` has the headers of each, and `stop` drops every connection. */
export async function serveHttp(handler, port = 0) {
  const requests = [];
  const http = createServer((req, res) => {
    requests.push(req.headers);
    handler(req, res);
  }).listen(port, "127.0.0.1");
  await once(http, "listening");
  const stop = () => new Promise((closed) => http.close(closed).closeAllConnections());
  onTestFinished(stop);
  return { url: `http://127.0.0.1:${http.address().port}/mcp`, port: http.address().port, requests, stop };
}

/** Serves one of the official SDK's servers for each session. It knows only the handshake. */
export function serveSessions(makeOne, port = 0) {
  const sessions = new Map();
  return serveHttp(async (req, res) => {
    const id = req.headers["mcp-session-id"];
    if (id && !sessions.has(id)) return res.writeHead(404).end();
    let transport = sessions.get(id);
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: () => crypto.randomUUID(),
        onsessioninitialized: (id) => void sessions.set(id, transport),
      });
      await makeOne().connect(transport);
    }
    await transport.handleRequest(req, res);
  }, port);
}

/** The same tools as the handshake fixture has. */
export function modernServer() {
  const server = makeServer();
  let [runs, stops] = [0, 0];
  const form = { type: "object", properties: { word: { type: "string" } } };
  server.tool({ name: "ask", args: [{ name: "about" }] }, async ({ about }, ctx) => {
    await ctx.once("run", () => ++runs);
    const first = await ctx.elicit("one", { message: `First of ${about}`, schema: form });
    const second = await ctx.elicit("two", { message: `Second of ${about}`, schema: form });
    return `${first.content.word}, ${second.content.word}`;
  });
  server.tool({ name: "wait" }, async (_, ctx) => {
    ctx.progress(1, 2, "Half");
    await once(ctx.signal, "abort");
    stops++;
  });
  server.tool({ name: "counts" }, () => `${runs} ${stops}`);
  server.tool({ name: "grow" }, () => void server.prompt({ name: "grown" }, () => "Grown"));
  server.tool({ name: "touch" }, () => server.sendResourceUpdated("notes://today"));
  server.resource({ name: "today", uri: "notes://today" }, () => "Notes");
  return server;
}

export const COMMAND = { command: process.execPath, args: [fixturePath("handshake-server.js"), "--stdio"] };

export const UPSTREAMS = [
  { name: "a modern URL", start: async () => (await serveHttp(modernServer().nodeHandler)).url },
  { name: "a handshake URL", start: async () => (await serveSessions(handshakeServer)).url },
  { name: "a handshake command", start: () => COMMAND },
];
