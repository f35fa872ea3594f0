import type { Caller } from "../../framework/access/caller.js";
import { McpClient } from "../../framework/client/client.js";
import { messagesOf } from "../../framework/client/messages.js";
import { ErrorCode, MCPError } from "../../framework/protocol/errors.js";
import { modernHeaders } from "../../framework/protocol/header-value.js";
import { SYNC_READ } from "../../framework/protocol/sync.js";
import type { JsonObject, LooseObject } from "../../framework/protocol/types.js";
import { MetaKey, MODERN_VERSION } from "../../framework/protocol/versions.js";
import type { ServerInternals } from "../../framework/server/internals.js";
import type { View } from "../../framework/sources/view.js";

const META = { [MetaKey.version]: MODERN_VERSION, [MetaKey.capabilities]: {} };

/** Somebody at the catalogue, as a client of the server. Each request takes the whole pipeline, marked as a preview. */
export class Visitor extends McpClient {
  readonly #server: ServerInternals;

  /** `caller` is absent where nobody signs in. `signal` says that the browser has gone. */
  constructor(
    server: ServerInternals,
    readonly caller: Caller | undefined,
    readonly signal: AbortSignal,
  ) {
    super();
    this.#server = server;
  }

  /** What their rules and channel allow. Middleware may allow less, so nothing is shown on the word of this alone. */
  get view(): View {
    return this.#server.registry.viewFor(this.caller);
  }

  /** Hands one JSON-RPC request to the endpoint, and gives its response as it is. */
  post(message: LooseObject): Promise<Response> {
    const headers = {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...modernHeaders(message),
    };
    const request = new Request("http://localhost/mcp", {
      method: "POST",
      headers,
      body: JSON.stringify(message),
      signal: this.signal,
    });
    return this.#server.serving.fetch(request, { caller: this.caller, isPreview: true });
  }

  /** A server that keeps its files from `sync` keeps them from the catalogue too. Rejects with its reason. */
  async requireWholeFiles(): Promise<void> {
    await this.request(SYNC_READ, { digests: [] });
  }

  async getsWholeFiles(): Promise<boolean> {
    return (await unlessRefused(this.requireWholeFiles().then(() => true))) ?? false;
  }

  close(): void {}

  protected async send(method: string, params: JsonObject): Promise<LooseObject> {
    const response = await this.post({ jsonrpc: "2.0", id: 1, method, params: { ...params, _meta: META } });
    for await (const message of messagesOf(response)) if (!message.method) return message;
    throw new Error(`${method} gave no answer`);
  }

  protected answer(): never {
    throw new MCPError("The server asked a question, which only a preview can answer.");
  }
}

/** As against a server that is too busy to say. */
export function isRefusal(error: unknown): error is MCPError {
  return error instanceof MCPError && error.code !== ErrorCode.RateLimited && error.code !== ErrorCode.Unavailable;
}

export async function unlessRefused<Result>(request: Promise<Result>): Promise<Result | undefined> {
  try {
    return await request;
  } catch (error) {
    if (isRefusal(error)) return undefined;
    throw error;
  }
}
