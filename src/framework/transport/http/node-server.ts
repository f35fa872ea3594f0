import type { IncomingMessage, ServerResponse } from "node:http";
import type { AddressInfo, Server, Socket } from "node:net";
import { finishesWithin } from "../../support/timers.js";
import type { OpenTransport } from "../open-transport.js";
import { type Listening, reachableHost } from "./address.js";
import type { Endpoint } from "./endpoint.js";
import {
  allArrived,
  awaitQuiet,
  FLUSH_LIMIT_MS,
  isForEndpoint,
  type ListenOptions,
  MCP_PATH,
  NOT_FOUND,
} from "./listening.js";
import { NodeTransport } from "./node-transport.js";

/** Longer than a balancer keeps an idle connection, so that it is never the server that closes one as it is reused. */
const KEEP_ALIVE_MS = 65_000;
const BACKLOG = 4096;
/** A turn of the event loop this short leaves hardly any time for a connection to arrive unseen. */
const SHORT_TURN_MS = 0.1;
const LULL_LIMIT_MS = 250;

export async function listenOnNode(
  endpoint: Endpoint,
  { port, host, graceMs, otherPaths }: ListenOptions,
): Promise<Listening & OpenTransport> {
  // Not imported, so that bundlers for runtimes without them never meet these names.
  const http = process.getBuiltinModule("node:http");
  const net = process.getBuiltinModule("node:net");

  const serve = (req: IncomingMessage, res: ServerResponse): void => {
    if (!server.listening) res.shouldKeepAlive = false;
    const transport = new NodeTransport(endpoint, req, res);
    if (isForEndpoint(endpoint, transport)) endpoint.handle(transport);
    else (otherPaths?.listener ?? notFound)(req, res);
  };
  const server = http.createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (req, res) => {
    void allArrived().then(() => serve(req, res));
  });
  const sockets = new Set<Socket>();
  function forget(this: Socket): void {
    sockets.delete(this);
  }
  server.on("connection", (socket) => sockets.add(socket.on("close", forget)));
  await new Promise<void>((resolve, reject) =>
    server.once("error", reject).listen({ port, host, backlog: BACKLOG }, resolve),
  );

  const bound = server.address() as AddressInfo;
  const allClosed = new Promise((resolve) => server.once("close", resolve));
  return {
    url: `http://${reachableHost(bound.address)}:${bound.port}${MCP_PATH}`,
    port: bound.port,
    stopAccepting: async () => {
      await lullInConnections(server);
      // The HTTP server's own close() would also cut idle connections, on which a request may be arriving.
      net.Server.prototype.close.call(server);
    },
    // To Node a connection is idle even while a large answer is still on its way out.
    settle: (deadline) =>
      awaitQuiet(endpoint, { graceMs, deadline }, allClosed, () =>
        [...sockets].some((socket) => socket.writableLength > 0),
      ),
    close: async () => {
      server.close();
      // Node does not count a connection as idle until it has carried a request.
      for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
      if (!(await finishesWithin(FLUSH_LIMIT_MS, allClosed))) server.closeAllConnections();
    },
  };
}

/** Closing a port resets the connections that the system has accepted and Node has not, and their requests are lost. */
async function lullInConnections(server: Server): Promise<void> {
  let arrivals = 0;
  server.on("connection", () => arrivals++);
  const limit = performance.now() + LULL_LIMIT_MS;
  let begunAt: number;
  // From here on, each wait is one whole turn.
  await new Promise(setImmediate);
  do {
    arrivals = 0;
    begunAt = performance.now();
    await new Promise(setImmediate);
  } while ((arrivals > 0 || performance.now() - begunAt > SHORT_TURN_MS) && begunAt < limit);
}

function notFound(_req: IncomingMessage, res: ServerResponse): void {
  res.writeHead(404, { "content-type": NOT_FOUND.type }).end(NOT_FOUND.text);
}
