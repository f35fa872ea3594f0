// Runs on Node's loader thread, which alone hears of each ES module that is imported.
import type { InitializeHook, ResolveHook } from "node:module";
import type { MessagePort } from "node:worker_threads";

let imported: MessagePort;

export const initialize: InitializeHook<MessagePort> = (port) => {
  imported = port;
};

export const resolve: ResolveHook = async (specifier, context, next) => {
  const resolved = await next(specifier, context);
  if (resolved.url.startsWith("file:")) imported.postMessage(resolved.url);
  return resolved;
};
