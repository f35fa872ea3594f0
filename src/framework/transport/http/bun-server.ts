// `listen()` on Bun, whose own server is much faster than its copy of `node:http`.

import { isLoopback } from "../../support/loopback.js";
import type { MaybePromise } from "../../support/maybe-promise.js";
import { finishesWithin } from "../../support/timers.js";
import type { OpenTransport } from "../open-transport.js";
import { type Listening, reachableHost } from "./address.js";
import type { Endpoint } from "./endpoint.js";
import { type BoundPort, FetchTransport } from "./fetch-transport.js";
import {
  allArrived,
  awaitQuiet,
  FLUSH_LIMIT_MS,
  isForEndpoint,
  type ListenOptions,
  MCP_PATH,
  NOT_FOUND,
} from "./listening.js";

/** The part of `Bun.serve` that is used here, by shape, so that the types need no package. */
interface Bun {
  serve(options: { fetch(request: Request): MaybePromise<Response>; [option: string]: unknown }): {
    readonly port: number;
    readonly pendingRequests: number;
    requestIP(request: Request): { address: string } | null;
    /** Closes the port. Resolves when the last connection has closed. */
    stop(closesConnections?: boolean): Promise<void>;
  };
}

export const bun = (globalThis as { Bun?: Bun }).Bun;

export function listenOnBun(
  { serve }: Bun,
  endpoint: Endpoint,
  { port, host, graceMs, otherPaths }: ListenOptions,
): Listening & OpenTransport {
  const bound: BoundPort = {
    isLoopbackOnly: isLoopback(host),
    addressOf: (request) => server.requestIP(request)?.address,
  };
  const answerOther = otherPaths?.fetch ?? notFound;
  const server = serve({
    port,
    hostname: host,
    // The endpoint has limits of its own, whose refusals name them.
    idleTimeout: 0,
    maxRequestBodySize: Number.MAX_SAFE_INTEGER,
    // Otherwise an error would be shown to the client as a page, with its source.
    development: false,
    reusePort: false,
    fetch: (request) =>
      new Promise((respond) => {
        const transport = new FetchTransport(endpoint, request, respond, { port: bound });
        if (isForEndpoint(endpoint, transport)) void allArrived().then(() => endpoint.handle(transport));
        else respond(answerOther(request));
      }),
  });

  let allClosed: Promise<void> | undefined;
  const closePort = (): Promise<void> => (allClosed ??= server.stop());
  return {
    url: `http://${reachableHost(host)}:${server.port}${MCP_PATH}`,
    port: server.port,
    stopAccepting: () => void closePort(),
    settle: (deadline) => awaitQuiet(endpoint, { graceMs, deadline }, closePort(), () => server.pendingRequests > 0),
    close: async () => {
      if (server.pendingRequests > 0) await finishesWithin(FLUSH_LIMIT_MS, closePort());
      await finishesWithin(FLUSH_LIMIT_MS, server.stop(true));
    },
  };
}

function notFound(): Response {
  return new Response(NOT_FOUND.text, { status: 404, headers: { "content-type": NOT_FOUND.type } });
}
