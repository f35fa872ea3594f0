// The command decides how a module's server is served, so the module's own `listen()` or `stdio()` must do nothing.

import type { Logger } from "../support/logger.js";

/** Is told of each call that is skipped. */
export type OnSkipped = (server: object, method: "listen" | "stdio") => void;

const takenOver = new WeakMap<object, OnSkipped>();
let whileLoading: { onSkipped: OnSkipped; logger?: Logger } | undefined;

/** For every server, until `load` has finished. Those that are made meanwhile log to `logger`, if there is one. */
export async function takeOverWhile<T>(load: () => Promise<T>, onSkipped: OnSkipped, logger?: Logger): Promise<T> {
  whileLoading = { onSkipped, logger };
  try {
    return await load();
  } finally {
    whileLoading = undefined;
  }
}

export function commandLogger(): Logger | undefined {
  return whileLoading?.logger;
}

/** For one server, from now on. A module may start it late, such as after it has connected to a database. */
export function takeOver(server: object, onSkipped: OnSkipped): void {
  takenOver.set(server, onSkipped);
}

/** Reports the call if the command has taken over, and says whether it has. */
export function skipIfTakenOver(server: object, method: "listen" | "stdio"): boolean {
  const onSkipped = takenOver.get(server) ?? whileLoading?.onSkipped;
  onSkipped?.(server, method);
  return onSkipped !== undefined;
}
