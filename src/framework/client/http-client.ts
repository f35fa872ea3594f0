import { ErrorCode, MCPError } from "../protocol/errors.js";
import { isStringList } from "../protocol/guards.js";
import { modernHeaders } from "../protocol/header-value.js";
import type { Implementation, JsonObject, LooseObject } from "../protocol/types.js";
import { HANDSHAKE_VERSIONS, MetaKey, MODERN_VERSION, NEWEST_HANDSHAKE_VERSION } from "../protocol/versions.js";
import { finishesWithin } from "../support/timers.js";
import { McpClient } from "./client.js";
import type { IsLast, RemoteEndpoint, RemoteReply } from "./endpoint.js";
import { isResponseTo } from "./messages.js";
import { faultIn } from "./results.js";

const FAREWELL_MS = 1000;
/** What servers of the earlier revisions answer to a request that has no session. */
const HANDSHAKE_REFUSALS = [200, 400, 404, 405, 406, 422];

interface HandshakeSession {
  version: string;
  id: string | null;
}

/** Streamable HTTP. It speaks revision 2026-07-28 unless `discover()` has found a server that needs a handshake. */
export class HttpClient extends McpClient {
  readonly endpoint: RemoteEndpoint;
  readonly #info: Implementation;
  #session: HandshakeSession | undefined;
  #lastId = 0;

  constructor(endpoint: RemoteEndpoint, info: Implementation) {
    super();
    this.endpoint = endpoint;
    this.#info = info;
  }

  /** Settles on a revision, and gives the server's capabilities. */
  async discover(): Promise<LooseObject> {
    await this.close();
    const reply = await this.#exchange("server/discover", {});
    const { result, error } = reply.message ?? {};
    if (isStringList(result?.supportedVersions) && result.supportedVersions.includes(MODERN_VERSION)) {
      return result.capabilities ?? {};
    }
    if (HANDSHAKE_REFUSALS.includes(reply.status) && error?.code !== ErrorCode.HeaderMismatch)
      return this.#initialize();
    throw this.#failureOf(reply);
  }

  /** Calls `onChange` once the stream is open, and whenever prompts or resources change. Resolves when it ends. */
  async listen(onChange: () => void): Promise<void> {
    if (this.#session) return;
    const params = { notifications: { promptsListChanged: true, resourcesListChanged: true } };
    await this.#post({ id: ++this.#lastId, method: "subscriptions/listen", params }, ({ method }) => {
      if (method) onChange();
      return !method;
    });
  }

  async close(): Promise<void> {
    const headers = this.#session?.id && this.#sessionHeaders();
    this.#session = undefined;
    // The server may refuse, or be gone. Either way nothing is left to do.
    if (headers)
      await finishesWithin(
        FAREWELL_MS,
        this.endpoint.send({ method: "DELETE", headers }).catch(() => {}),
      );
  }

  protected async send(method: string, params: JsonObject): Promise<LooseObject> {
    let reply = await this.#exchange(method, params);
    if (reply.status === 404 && this.#session?.id) {
      // The server has forgotten the session.
      await this.#initialize();
      reply = await this.#exchange(method, params);
    }
    const result = this.#resultOf(reply);
    const fault = faultIn(method, result);
    if (fault)
      throw new Error(`${this.endpoint.url} gave an answer to ${method} that breaks the protocol, at ${fault}.`);
    return { result };
  }

  protected answer(): never {
    throw new Error(`${this.endpoint.url} asked a question, which this command cannot answer.`);
  }

  async #initialize(): Promise<LooseObject> {
    this.#session = undefined;
    const params = { protocolVersion: NEWEST_HANDSHAKE_VERSION, capabilities: {}, clientInfo: this.#info };
    const reply = await this.#exchange("initialize", params);
    const { protocolVersion: version, capabilities } = this.#resultOf(reply);
    if (!HANDSHAKE_VERSIONS.includes(version)) {
      throw new Error(`${this.endpoint.url} speaks no revision of MCP that this command knows.`);
    }
    this.#session = { version, id: reply.headers.get("mcp-session-id") };
    await this.#post({ method: "notifications/initialized" });
    return capabilities ?? {};
  }

  #exchange(method: string, params: JsonObject): Promise<RemoteReply> {
    const id = ++this.#lastId;
    return this.#post({ id, method, params }, async (message) => {
      if (message.method === "ping" && this.#session) await this.#post({ id: message.id, result: {} });
      return isResponseTo(id, message);
    });
  }

  #post(message: LooseObject, isLast?: IsLast): Promise<RemoteReply> {
    const isModern = !this.#session && message.method !== "initialize";
    const params = isModern ? { ...message.params, _meta: this.#modernMeta() } : message.params;
    const headers = {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...(isModern ? modernHeaders(message) : this.#sessionHeaders()),
    };
    const body = JSON.stringify({ jsonrpc: "2.0", ...message, params });
    return this.endpoint.send({ method: "POST", headers, body }, isLast);
  }

  #modernMeta(): JsonObject {
    return { [MetaKey.version]: MODERN_VERSION, [MetaKey.clientInfo]: this.#info, [MetaKey.capabilities]: {} };
  }

  #sessionHeaders(): Record<string, string> {
    const { version, id } = this.#session ?? {};
    return { ...(version && { "mcp-protocol-version": version }), ...(id && { "mcp-session-id": id }) };
  }

  #resultOf(reply: RemoteReply): LooseObject {
    if (reply.status !== 200 || !reply.message || reply.message.error) throw this.#failureOf(reply);
    return reply.message.result;
  }

  #failureOf({ status, message }: RemoteReply): Error {
    if (message?.error) return new MCPError(message.error.code, message.error.message, message.error.data);
    const hint = HANDSHAKE_REFUSALS.includes(status) ? " Is that the address of an MCP server? Many end in /mcp." : "";
    return new Error(`${this.endpoint.url} answered with HTTP ${status}, and no MCP result.${hint}`);
  }
}
