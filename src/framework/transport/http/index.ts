// Loaded on the first HTTP use, so that a stdio server never pays for it.

export { bun, listenOnBun } from "./bun-server.js";
export type { Gate } from "./endpoint.js";
export { Endpoint } from "./endpoint.js";
export { FetchTransport } from "./fetch-transport.js";
export { listenOnNode } from "./node-server.js";
export { NodeTransport } from "./node-transport.js";
