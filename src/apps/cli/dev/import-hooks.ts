// Runs on Node's loader thread. Node never evaluates one URL twice, so each reload gives the user's files new ones.
import type { InitializeHook, ResolveHook } from "node:module";
import type { MessagePort } from "node:worker_threads";

export interface HookData {
  /** One shared cell, which the main thread counts up. */
  reloads: Int32Array;
  /** Is told the URL of each file that gets imported. */
  imported: MessagePort;
  /** The URL of Cuecard's own folder. */
  ownCode: string;
}

let shared: HookData;

export const initialize: InitializeHook<HookData> = (data) => {
  shared = data;
};

export const resolve: ResolveHook = async (specifier, context, next) => {
  const resolved = await next(specifier, context);
  const { url } = resolved;
  if (!url.startsWith("file:") || url.includes("/node_modules/") || url.startsWith(shared.ownCode)) return resolved;
  shared.imported.postMessage(url);
  const fresh = new URL(url);
  fresh.searchParams.set("reload", String(Atomics.load(shared.reloads, 0)));
  return { ...resolved, url: fresh.href };
};
