// What `listen()` does alike on Node's server and on Bun's.

import type { RequestListener } from "node:http";
import type { MaybePromise } from "../../support/maybe-promise.js";
import { finishesWithin } from "../../support/timers.js";
import { type Endpoint, HEALTH_PATH, READY_PATH, WELL_KNOWN } from "./endpoint.js";
import type { HttpTransport } from "./http-transport.js";

/** Gets the requests that are not for the endpoint, in the form that the runtime's server has them. */
export interface OtherPaths {
  readonly fetch: (request: Request) => MaybePromise<Response>;
  readonly listener: RequestListener;
}

export interface ListenOptions {
  port: number;
  host: string;
  /** How long an idle connection stays open once closing has begun, since a request may be on its way. */
  graceMs: number;
  otherPaths?: OtherPaths;
}

export const MCP_PATH = "/mcp";
export const NOT_FOUND = { type: "text/plain", text: `Not found. The MCP endpoint is ${MCP_PATH}.\n` };
/** How long the last answers get to leave, once the calls have ended. */
export const FLUSH_LIMIT_MS = 1000;

const POLL_MS = 20;

/** Taken now, or a program's tests would stop its server when they fake the timers. */
const { setImmediate } = globalThis;
let turnEnd: Promise<void> | undefined;

/**
 * Resolves once this turn of the event loop has read every request that is waiting. Those then take each step together,
 * which keeps that step's code in the processor's cache. It is a promise, so that each keeps its own async context.
 */
export function allArrived(): Promise<void> {
  turnEnd ??= new Promise((resolve) =>
    setImmediate(() => {
      turnEnd = undefined;
      resolve();
    }),
  );
  return turnEnd;
}

export function isForEndpoint(endpoint: Endpoint, request: HttpTransport): boolean {
  const { path, method } = request;
  if (path === MCP_PATH || path === `${MCP_PATH}/`) return true;
  if (endpoint.routeFor(path)) return true;
  if (method !== "POST" && (path === HEALTH_PATH || path === READY_PATH || path.startsWith(WELL_KNOWN))) return true;
  // The endpoint refuses a foreign host name, as from DNS rebinding, whatever the path.
  return endpoint.origins.objectionToHost(request) !== undefined;
}

/** Waits until all connections have closed, or none has been busy for `graceMs`, but not past the deadline. */
export async function awaitQuiet(
  endpoint: Endpoint,
  { graceMs, deadline }: { graceMs: number; deadline: number },
  allClosed: Promise<unknown>,
  isSending: () => boolean,
): Promise<void> {
  let busyAt = Date.now();
  while (Date.now() < Math.min(deadline, Math.max(busyAt, endpoint.lastAnsweredAt) + graceMs)) {
    if (await finishesWithin(POLL_MS, allClosed)) return;
    if (endpoint.unanswered > 0 || isSending()) busyAt = Date.now();
  }
}
