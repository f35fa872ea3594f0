import type { Client, JSONRPCMessage, RequestOptions, Tool, Transport } from "@modelcontextprotocol/client";
import type { ListKind } from "../cluster/bus.js";
import { type Call, STOP_GRACE_MS } from "../core/call.js";
import { Quota } from "../core/limits/quota.js";
import type { Settings } from "../core/settings.js";
import { LIST_KINDS } from "../core/subscriptions.js";
import { ErrorCode, MCPError } from "../protocol/errors.js";
import type { InputRequest, JsonObject, LooseObject } from "../protocol/types.js";
import { MetaKey } from "../protocol/versions.js";
import { later } from "../support/timers.js";
import { Exchange } from "./exchange.js";
import { httpTransport } from "./http-transport.js";
import type { MountCommand, MountOptions } from "./options.js";
import type { Sdk } from "./sdk.js";

export interface ForwardedRequest {
  readonly method: "prompts/get" | "tools/call" | "resources/read";
  readonly params: JsonObject;
  /** For a tool: its schema says which arguments are repeated in headers. */
  readonly inputSchema?: JsonObject;
}

export interface SetUp {
  readonly sdk: Sdk;
  readonly target: URL | MountCommand;
  readonly options: MountOptions;
  readonly settings: Settings;
}

interface ConnectionEvents {
  listChanged(list: ListKind): void;
  resourceUpdated(uri: string): void;
  /** The other server may have gone, or something may have been missed. */
  trouble(): void;
}

/** No roots: a handshake server keeps them for the session, which all callers share. */
const CAPABILITIES = { elicitation: { form: {}, url: {} }, sampling: {} };
const MOST_WAITING = 1000;
/** A call has this server's own time limit. */
const NO_TIME_LIMIT = 2 ** 31 - 1;
const NOT_ATTRIBUTABLE = "Several callers share this connection at the moment, so nobody can be asked. Try again.";

/** One session with the other server, which all callers share. */
export class UpstreamConnection {
  readonly client: Client;
  readonly #transport: Transport;
  readonly #askMs: number;
  readonly #exchanges = new Map<unknown, Exchange>();
  /** By the id of a question that came on an exchange's own stream. */
  readonly #askers = new Map<unknown, Exchange>();
  /** The exchanges that have handed on a question, with what ends their count. */
  readonly #waiting = new Map<Exchange, () => void>();
  readonly #quota = new Quota(MOST_WAITING, "open questions of a mounted server");

  constructor({ sdk, target, options, settings }: SetUp, events: ConnectionEvents) {
    const { name, version, limits, logger } = settings;
    this.#askMs = limits.askMs;
    this.#transport =
      target instanceof URL
        ? httpTransport(sdk, target, options, (id) => this.#senderOf(id))
        : new sdk.StdioClientTransport({ ...target, args: [...(target.args ?? [])] });

    const note = (message: unknown): void => logger.debug({}, String(message));
    const client = new sdk.Client(
      { name, version },
      {
        capabilities: CAPABILITIES,
        versionNegotiation: { mode: "auto" },
        listMaxPages: 1000,
        logger: { debug: note, warn: note },
      },
    );
    for (const list of LIST_KINDS) {
      client.setNotificationHandler(`notifications/${list}/list_changed`, () => events.listChanged(list));
    }
    client.setNotificationHandler("notifications/resources/updated", ({ params }) =>
      events.resourceUpdated(params.uri),
    );
    for (const method of ["elicitation/create", "sampling/createMessage"] as const) {
      client.setRequestHandler(method, (request, { mcpReq }) => this.#ask(mcpReq.id, request as InputRequest) as never);
    }
    client.onclose = events.trouble;
    this.#transport.onerror = events.trouble;
    this.client = client;
  }

  get isModern(): boolean {
    return this.client.getProtocolEra() === "modern";
  }

  open(signal: AbortSignal): Promise<void> {
    return this.client.connect(this.#transport, { signal });
  }

  async close(): Promise<void> {
    for (const exchange of this.#exchanges.values()) exchange.cancel();
    await this.#transport.close();
  }

  /** Gives the result, or one that is `input_required`. Its answers and state then go into the next request's `params`. */
  async send(request: ForwardedRequest, call: Call): Promise<LooseObject> {
    const { requestState, inputResponses = {} } = request.params;
    if (this.isModern) return this.#begin(request, call).result;
    if (requestState === undefined) {
      const { exchange, result } = this.#begin(request, call);
      return this.#waitIfAsking(exchange, await result);
    }
    const exchange = this.#exchanges.get(requestState);
    if (!exchange) {
      throw new MCPError(ErrorCode.Timeout, "The call that asked has ended, or is on another replica. Make it again.");
    }
    this.#waiting.get(exchange)?.();
    return this.#waitIfAsking(exchange, await exchange.resume(call, inputResponses as LooseObject));
  }

  /** For questions that will never have an answer. */
  abandon(requestState: unknown): void {
    this.#exchanges.get(requestState)?.cancel();
  }

  #begin(
    { method, params, inputSchema }: ForwardedRequest,
    call: Call,
  ): { exchange: Exchange; result: Promise<LooseObject> } {
    const exchange = new Exchange(call);
    const { id, signal } = exchange;
    this.#exchanges.set(id, exchange);
    const options: RequestOptions = { relatedRequestId: id, signal, timeout: NO_TIME_LIMIT, allowInputRequired: true };
    if (call.meta.progressToken !== undefined) {
      options.onprogress = ({ progress, total, message }) => exchange.call.progress(progress, total, message);
    }
    const sent = this.isModern ? { ...params, _meta: metaFor(call) } : params;
    const outcome = inputSchema
      ? this.client.callTool(sent as never, { ...options, toolDefinition: { name: params.name, inputSchema } as Tool })
      : this.client.request({ method, params: sent }, options);

    const forget = (): void => {
      this.#waiting.get(exchange)?.();
      this.#exchanges.delete(id);
    };
    // A handshake server may still ask on behalf of a call that it has just been told to stop.
    outcome.then(forget, () => (signal.aborted && !this.isModern ? later(STOP_GRACE_MS, forget) : forget()));
    return { exchange, result: exchange.begin(outcome) };
  }

  #waitIfAsking(exchange: Exchange, result: LooseObject): LooseObject {
    if (result.requestState !== exchange.id) return result;
    const callerId = exchange.call.caller?.id;
    if (!this.#quota.hasRoom(callerId)) {
      exchange.cancel();
      throw this.#quota.refusal(callerId);
    }
    this.#quota.count(callerId, 1);
    const expiry = later(this.#askMs, () => exchange.cancel());
    this.#waiting.set(exchange, () => {
      clearTimeout(expiry);
      this.#quota.count(callerId, -1);
      this.#waiting.delete(exchange);
    });
    return result;
  }

  #senderOf(id: unknown): { signal: AbortSignal; onMessage(message: JSONRPCMessage): void } | undefined {
    const exchange = this.#exchanges.get(id);
    return exchange && { signal: exchange.signal, onMessage: (message) => this.#noteMessage(exchange, message) };
  }

  #noteMessage(exchange: Exchange, { id, method, params }: LooseObject): void {
    if (method === "notifications/message") exchange.call.log(params.level, params.data, params.logger);
    else if (!this.isModern && (method === "elicitation/create" || method === "sampling/createMessage")) {
      this.#askers.set(id, exchange);
    }
  }

  #ask(id: unknown, request: InputRequest): Promise<unknown> {
    const exchange = this.#askers.get(id) ?? this.#soleCallersExchange();
    this.#askers.delete(id);
    if (!exchange) throw new Error(NOT_ATTRIBUTABLE);
    return exchange.ask(request);
  }

  /** A question that names no request may be for any that is under way, and must not reach another caller. */
  #soleCallersExchange(): Exchange | undefined {
    const all = [...this.#exchanges.values()];
    if (all.some(({ owner }) => owner !== all[0]?.owner)) return undefined;
    const open = all.filter(({ signal }) => !signal.aborted);
    return open.findLast((exchange) => !this.#waiting.has(exchange)) ?? open.at(-1);
  }
}

/** Of the caller, a modern server learns only which questions and log lines they take. */
function metaFor({ client, meta }: Call): JsonObject {
  const { elicitation, sampling, roots } = client.capabilities;
  const logLevel = client.isModern ? meta[MetaKey.logLevel] : "debug";
  return { [MetaKey.capabilities]: { elicitation, sampling, roots }, [MetaKey.logLevel]: logLevel };
}
