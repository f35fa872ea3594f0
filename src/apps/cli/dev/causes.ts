import QuickLRU from "quick-lru";
import { loggerOf } from "../../../framework/support/logger.js";
import type { MCPServer } from "../../../index.js";

/** Remembers what handlers threw, by the id that their clients were given in its place. */
export class Causes {
  readonly #errors = new QuickLRU<string, unknown>({ maxSize: 50 });

  /** Listens in on the server's logger, which still gets everything. */
  constructor(server: MCPServer) {
    const { logger } = server;
    const listening = loggerOf((level, fields: { errorId?: string; err?: unknown }, message) => {
      if (level === "error" && fields.errorId) this.#errors.set(fields.errorId, fields.err ?? message);
      logger[level](fields, message);
    });
    try {
      server.configure({ logger: listening });
    } catch {
      // The module has already called its own server, which fixes the options. The terminal still shows each cause.
    }
  }

  get(errorId: string): unknown {
    return this.#errors.get(errorId);
  }
}
