// What every transport does with a message: read it, send it the right way, and encode the answer.

import type { Bus } from "../cluster/bus.js";
import { Call, type Outcome } from "../core/call.js";
import type { CallsUnderWay } from "../core/limits/calls-under-way.js";
import type { MemoryBudget } from "../core/limits/memory-budget.js";
import { LISTEN, startListening } from "../core/listen-method.js";
import { mask } from "../core/mask.js";
import type { Pipeline } from "../core/pipeline.js";
import type { Limits } from "../core/settings.js";
import type { Subscriptions } from "../core/subscriptions.js";
import type { Transport } from "../core/transport.js";
import { downgrade } from "../handshake/downgrade.js";
import type { ServerRequests } from "../handshake/server-requests.js";
import type { Session, Sessions } from "../handshake/session.js";
import type { SessionStreams } from "../handshake/session-streams.js";
import { encodeError, type ResultEncoder } from "../protocol/encode.js";
import { ErrorCode, MCPError } from "../protocol/errors.js";
import { isObject, isRequestId } from "../protocol/guards.js";
import { parseJson } from "../protocol/json.js";
import type { JsonObject, RequestId } from "../protocol/types.js";
import type { Logger } from "../support/logger.js";
import type { MaybePromise } from "../support/maybe-promise.js";
import { type Answer, invalidMessage, NO_ANSWER, type Respond, refusal, TAKEN_OVER } from "./answer.js";
import { checkBatch, serveBatch } from "./batch.js";
import { checkVersion, modernClientOf, VERSION_HEADER } from "./era.js";
import { PIECE_BYTES } from "./output-queue.js";

/** A transport that also knows its handshake client. */
export interface SessionTransport extends Transport {
  /** Throws if the client names a session that it cannot have. */
  session(): Session;
  /** `initialize` has succeeded. */
  begin(session: Session): void;
}

interface InboxParts {
  readonly pipeline: Pipeline;
  readonly calls: CallsUnderWay;
  readonly subscriptions: Subscriptions;
  readonly sessions: Sessions;
  readonly streams: SessionStreams;
  readonly requests: ServerRequests;
  readonly memory: MemoryBudget;
  readonly bus: Bus;
  readonly encoder: ResultEncoder;
  readonly limits: Limits;
  readonly logger: Logger;
}

const CANCELLED: Answer = { era: "handshake", isStopped: true };

export class Inbox {
  static #connections = 0;
  readonly pipeline: Pipeline;
  readonly sessions: Sessions;
  readonly streams: SessionStreams;
  readonly messageBytes: number;
  readonly #parts: InboxParts;

  constructor(parts: InboxParts) {
    this.#parts = parts;
    this.pipeline = parts.pipeline;
    this.sessions = parts.sessions;
    this.streams = parts.streams;
    this.messageBytes = parts.limits.messageBytes;
    parts.bus.on("cancelled", ({ scope, id }) => this.#cancelHere(scope, id));
  }

  /** Unique across a cluster. A lone process need not load the crypto library for it. */
  newScope(): string {
    return this.#parts.bus.hasOthers ? crypto.randomUUID() : `connection-${++Inbox.#connections}`;
  }

  /** Takes a message that is within `messageBytes`, or why the transport has none. Never throws: a fault is an answer. */
  receive(text: string | MCPError, transport: SessionTransport, respond: Respond): void {
    let id: RequestId | undefined;
    let next: MaybePromise<Answer> | Call;
    try {
      if (typeof text !== "string") throw text;
      const message = parseJson(text, this.#parts.limits.nesting);
      if (isObject(message) && isRequestId(message.id)) id = message.id;
      next = Array.isArray(message) ? this.#batch(message, transport) : this.#read(message, id, text, transport);
    } catch (error) {
      next = refusal(error as MCPError, id);
    }
    if (next instanceof Call) {
      this.#parts.pipeline.handle(next, (call, outcome) => this.#send(this.#answer(call, outcome, transport), respond));
    } else if (next instanceof Promise) {
      void next.catch(refusal).then((answer) => this.#send(answer, respond));
    } else {
      this.#send(next, respond);
    }
  }

  #read(
    message: unknown,
    id: RequestId | undefined,
    text: string,
    transport: SessionTransport,
  ): Call | MaybePromise<Answer> {
    if (!isObject(message)) throw invalidMessage("it must be an object");
    if (message.jsonrpc !== "2.0") throw invalidMessage('jsonrpc must be "2.0"');
    const { method } = message;
    const params = message.params ?? {};
    if (id === undefined || method === undefined) checkVersion(transport.header?.(VERSION_HEADER));
    if (method === undefined && ("result" in message || "error" in message)) return this.#reply(message, transport);
    if (typeof method !== "string") throw invalidMessage("method must be a string");
    if (!isObject(params)) throw invalidMessage("params must be an object");
    if (id === undefined) {
      if (message.id !== undefined) throw invalidMessage("id must be a string or an integer");
      return this.#notification(method, params, transport);
    }
    const client =
      modernClientOf(method, params, transport) ??
      (method === "initialize" ? this.sessions.begin(params) : transport.session());
    return new Call(id, method, params, text, client, transport);
  }

  #answer(call: Call, outcome: Outcome, transport: SessionTransport): Answer {
    if (call.isCancelled) return CANCELLED;
    const { id, method, client, caller } = call;
    const { encoder, memory, subscriptions, logger } = this.#parts;
    const era = client.isModern ? "modern" : "handshake";
    try {
      if (outcome instanceof MCPError) {
        const isRetired = client.isModern && outcome.code === ErrorCode.ResourceNotFound;
        const error = isRetired ? new MCPError(ErrorCode.InvalidParams, outcome.message, outcome.data) : outcome;
        return { body: encodeError(id, error), error, era, isStopped: call.stopReason !== undefined };
      }
      if (method === LISTEN) {
        startListening(subscriptions, call, outcome as JsonObject);
        return TAKEN_OVER;
      }
      if (method === "initialize") transport.begin(client as Session);
      const result = client.isModern ? outcome : downgrade(outcome as JsonObject, client.version);
      const body = encoder.encode(id, result, client.isModern);
      const isLarge = typeof body === "string" && body.length > PIECE_BYTES;
      if (isLarge && !memory.makeRoom(caller?.id, body.length)) throw memory.refusal(caller?.id);
      return { body, era };
    } catch (error) {
      // Such as a result that JSON cannot hold.
      return this.#answer(call, mask(error, call, logger), transport);
    }
  }

  /** A program's own transport may throw, and nobody may be there to catch it. */
  #send(answer: Answer, respond: Respond): void {
    try {
      respond(answer);
    } catch (err) {
      this.#parts.logger.error({ err }, "An answer could not be sent");
    }
  }

  #notification(method: string, { requestId: id }: JsonObject, { scope }: Transport): MaybePromise<Answer> {
    if (method !== "notifications/cancelled" || !scope || !isRequestId(id)) return NO_ANSWER;
    // The request may be under way on another replica.
    return this.#cancelHere(scope, id)
      ? NO_ANSWER
      : this.#parts.bus.tellOthers("cancelled", { scope, id }).then(() => NO_ANSWER);
  }

  #cancelHere(scope: string, id: RequestId): boolean {
    return this.#parts.calls.cancel(scope, id) || this.#parts.subscriptions.cancel(scope, id);
  }

  #reply(reply: JsonObject, { scope }: Transport): MaybePromise<Answer> {
    if (!scope || !isRequestId(reply.id)) return NO_ANSWER;
    return this.#parts.requests.receive(scope, reply).then(() => NO_ANSWER);
  }

  #batch(messages: unknown[], transport: SessionTransport): Promise<Answer> {
    checkBatch(messages, transport.header?.(VERSION_HEADER) ?? transport.session().version);
    const receive = (text: string, respond: Respond): void => this.receive(text, transport, respond);
    return serveBatch(messages, receive, this.#parts.memory, transport.caller?.id);
  }
}
