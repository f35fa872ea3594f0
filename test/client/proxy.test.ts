import http from "node:http";
import { expect, test } from "vitest";
import { listenOnLoopback } from "../support/authorization.js";
import { machine, scriptedServer } from "./support.js";

test.skipIf(!http.setGlobalProxyFromEnv)("a proxy is used, but not for a server on this machine", async () => {
  const tunnels = [];
  const proxy = await listenOnLoopback();
  proxy.http.on("connect", (request, socket) => {
    tunnels.push(request.url);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  const env = { HTTPS_PROXY: proxy.origin, HTTP_PROXY: proxy.origin };
  const { run } = machine();
  const local = await scriptedServer({ "prompts/list": () => ({ prompts: [] }) }, { prompts: {} });
  expect((await run(["list", local.url], env)).code).toBe(0);

  const elsewhere = `127.0.0.2:${new URL(proxy.origin).port}`;
  await run(["list", `https://${elsewhere}/mcp`], env);
  expect([...new Set(tunnels)]).toEqual([elsewhere]);
});
