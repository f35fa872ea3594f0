// What differs between the ways of serving HTTP.

import { AsyncLocalStorage } from "node:async_hooks";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { gate, makeServer, textOf } from "../support/server.js";
import { JSON_HEADERS, post, rpc } from "../support/wire.js";

async function mount(handler) {
  const host = createServer(handler).listen(0, "127.0.0.1");
  onTestFinished(() => host.close().closeAllConnections());
  await once(host, "listening");
  return `http://127.0.0.1:${host.address().port}/anywhere`;
}

test("listen() takes loopback, PORT and /mcp", async () => {
  vi.stubEnv("PORT", "0");
  onTestFinished(() => void vi.unstubAllEnvs());
  const { url, port } = await makeServer().listen();
  expect(port).not.toBe(3000);
  expect(url).toBe(`http://127.0.0.1:${port}/mcp`);
  expect((await post(new URL("/other", url), rpc("ping"))).status).toBe(404);
  await expect(makeServer().listen(port)).rejects.toMatchObject({ code: "EADDRINUSE" });
});

test("requests that arrive together each keep the async context that a tracer gave them", async () => {
  const storage = new AsyncLocalStorage();
  const enter = ({ request }) => storage.enterWith(request.headers["x-trace"]);
  subscribe("http.server.request.start", enter);
  onTestFinished(() => {
    unsubscribe("http.server.request.start", enter);
    storage.disable();
  });
  const server = makeServer();
  server.prompt({ name: "trace" }, () => `${storage.getStore()}`);
  const { url } = await server.listen(0);
  const traces = Array.from({ length: 20 }, (_, index) => `trace-${index}`);
  const get = (trace) => post(url, rpc("prompts/get", { name: "trace" }), { "x-trace": trace });
  // The second time, the connections are open, and so the requests are read in one turn.
  await Promise.all(traces.map(() => get("first")));
  expect((await Promise.all(traces.map(get))).map(({ result }) => textOf(result))).toEqual(traces);
});

test("on loopback a foreign Host gets 403 by default, also when mounted", async () => {
  const server = makeServer();
  for (const url of [(await server.listen(0)).url, await mount(server.nodeHandler)]) {
    const response = await post(url, rpc("ping"), { host: "evil.example" });
    expect(response).toMatchObject({ status: 403, error: { message: expect.stringContaining("allowedHosts") } });
  }
});

test("a body that the framework has parsed works, and one that it has swallowed is named", async () => {
  const { nodeHandler, fetch } = makeServer();
  const onRequest = await mount(async (req, res) =>
    nodeHandler(Object.assign(req, { body: await json(req) }), res, () => {}),
  );
  const asParameter = await mount(async (req, res) => nodeHandler(req, res, await json(req)));
  const swallowed = await mount((req, res) => json(req).then(() => nodeHandler(req, res)));
  for (const url of [onRequest, asParameter]) expect((await post(url, rpc("ping"))).result).toEqual({});
  expect((await post(swallowed, rpc("ping"))).error.message).toContain("has read the request's body");

  const request = new Request("https://svc.example/mcp", {
    method: "POST",
    headers: JSON_HEADERS,
    body: JSON.stringify(rpc("ping")),
  });
  expect(await (await fetch(request, { parsedBody: await request.json() })).json()).toMatchObject({ result: {} });
});

test("a handler that logs after the framework has answered does no harm", async () => {
  const { opened, open } = gate();
  const server = makeServer().tool({ name: "late" }, (_, { log }) =>
    sleep(50)
      .then(() => log("error", "late") ?? sleep(10))
      .then(open),
  );
  const url = await mount(async (req, res) => {
    void server.nodeHandler(req, res, await json(req));
    res.writeHead(504).end();
  });
  expect((await post(url, rpc("tools/call", { name: "late" }))).status).toBe(504);
  await opened;
});

test("a server that is closed while it starts does not listen", async () => {
  const server = makeServer();
  const refused = expect(server.listen(0)).rejects.toThrow("closed");
  await server.close();
  await refused;
});
