import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import type { Assembly } from "../../framework/server/assembly.js";
import { refuseUnknownKeys } from "../../framework/support/keys.js";
import { isLoopback } from "../../framework/support/loopback.js";
import { reachableHost } from "../../framework/transport/http/address.js";
import { pathOf } from "../../framework/transport/http/node-transport.js";
import type { MCPServer } from "../../index.js";
import { CallMetrics } from "./call-metrics.js";
import { CONTENT_TYPE, exposition } from "./exposition.js";
import { stateMetrics } from "./state-metrics.js";

/** @example await serveMetrics(server, { port: 9464, host: "0.0.0.0" }); */
export interface MetricsOptions {
  /** 0 picks a free one. */
  port: number;
  /** Default: 127.0.0.1. Whoever can reach the port can read the names of restricted prompts. */
  host?: string;
}

const PATH = "/metrics";

/**
 * Serves Prometheus's `/metrics` on a port of its own, until the server closes.
 *
 * @example const { url } = await serveMetrics(server, { port: 9464 });
 */
export async function serveMetrics(server: MCPServer, options: MetricsOptions): Promise<{ url: string; port: number }> {
  refuseUnknownKeys(options, ["port", "host"]);
  const { port, host = "127.0.0.1" } = options;
  const calls = new CallMetrics(server.internals);
  let parts: Assembly | undefined;

  const listener = createServer((req, res) => {
    const [status, refusal] = findRefusal(req, host) ?? [200];
    res.writeHead(status, { "content-type": CONTENT_TYPE, "x-content-type-options": "nosniff", allow: "GET, HEAD" });
    res.end(refusal ?? exposition([...calls.metrics(), ...stateMetrics(server, parts)]));
  });
  // The server's own ports decide how long the process lives.
  await once(listener.listen(port, host).unref(), "listening");
  server.internals.whenServing((serving) => {
    parts = serving;
    parts.observers.push(calls);
  });
  server.onClose(() => listener.close().closeAllConnections());

  const bound = listener.address() as AddressInfo;
  return { url: `http://${reachableHost(bound.address)}:${bound.port}${PATH}`, port: bound.port };
}

function findRefusal({ method, url = "", headers }: IncomingMessage, host: string): [number, string] | undefined {
  // Otherwise a web page could read it, under a name of its own that leads to loopback.
  if (isLoopback(host) && !isLoopback(headers.host ?? "")) return [403, "This port answers only to loopback names.\n"];
  if (pathOf(url) !== PATH) return [404, `Not found. The metrics are at ${PATH}.\n`];
  return method === "GET" || method === "HEAD" ? undefined : [405, "Only GET and HEAD are allowed here.\n"];
}
