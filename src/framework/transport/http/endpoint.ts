// The rules of Streamable HTTP, written once for both adapters.

import type { Caller } from "../../access/caller.js";
import type { MemoryBudget } from "../../core/limits/memory-budget.js";
import type { Sessions } from "../../handshake/session.js";
import { MCPError } from "../../protocol/errors.js";
import type { JsonObject } from "../../protocol/types.js";
import type { Logger } from "../../support/logger.js";
import { isPromise, type MaybePromise } from "../../support/maybe-promise.js";
import { type Answer, type Respond, refusal, TAKEN_OVER } from "../answer.js";
import { checkVersion, VERSION_HEADER } from "../era.js";
import type { Inbox } from "../inbox.js";
import { checkSize } from "../message.js";
import { BodyReader } from "./body.js";
import { HttpError, headersOf, statusOf } from "./http-error.js";
import type { HttpParts, HttpTransport } from "./http-transport.js";
import { isJson } from "./media-types.js";
import { type OriginOptions, OriginPolicy } from "./origins.js";
import type { HttpRoute } from "./route.js";

/** Tells who is calling. `oauth/` has one for an issuer's tokens, and one for keys. */
export interface Gate {
  readonly resource: string | undefined;
  /** The document at a path under `/.well-known/`, if there is one. */
  metadata(path: string): JsonObject | undefined;
  /** Throws an `HttpError` that holds the challenge. */
  authenticate(authorization: string | undefined): MaybePromise<Caller>;
}

const JSON_TYPE = { "content-type": "application/json" };
const TEXT_TYPE = { "content-type": "text/plain; charset=utf-8", "x-content-type-options": "nosniff" };
const ALLOWED_METHODS = { allow: "GET, POST, OPTIONS" };

export const HEALTH_PATH = "/health";
export const READY_PATH = "/ready";
export const WELL_KNOWN = "/.well-known/";

export class Endpoint implements HttpParts {
  /** Set once the server has begun to close. */
  isDraining = false;
  /** Requests under way, with those whose body is still arriving. */
  unanswered = 0;
  /** Kept only while draining. */
  lastAnsweredAt = 0;
  readonly sessions: Sessions;
  readonly #inbox: Inbox;
  readonly origins: OriginPolicy;
  readonly #logger: Logger;

  constructor(
    inbox: Inbox,
    readonly memory: MemoryBudget,
    readonly gate: Gate | undefined,
    options: OriginOptions & { logger: Logger },
    readonly library: { readonly isReady: boolean },
    readonly routes: readonly HttpRoute[],
  ) {
    this.sessions = inbox.sessions;
    this.#inbox = inbox;
    this.origins = new OriginPolicy(options, gate?.resource);
    this.#logger = options.logger;
  }

  /**
   * A transport that already has its `caller` is asked for no token. This uses callbacks, since under `node:http` one
   * promise for each request costs several percent of the speed.
   */
  handle(transport: HttpTransport, onAnswered?: Respond): void {
    const respond = (answer: Answer): void => {
      this.#respond(transport, answer);
      onAnswered?.(answer);
    };
    this.unanswered++;
    const route = this.routeFor(transport.path);
    if (route) void this.#follow(route, transport, respond);
    else this.#answer(transport, respond);
  }

  routeFor(path: string): HttpRoute | undefined {
    return this.routes.find((route) => route.path.test(path));
  }

  async #follow(route: HttpRoute, transport: HttpTransport, respond: Respond): Promise<void> {
    try {
      const objection = this.origins.objection(transport);
      if (objection) throw new HttpError(403, objection);
      const reply = await route.answer(transport);
      if (!reply) return this.#answer(transport, respond);
      await transport.reply({ ...TEXT_TYPE, ...reply.headers }, reply.body);
    } catch (thrown) {
      const error = this.#readable(thrown);
      transport.send(statusOf(error, undefined), { ...TEXT_TYPE, ...headersOf(error) }, `${error.message}\n`);
    }
    respond(TAKEN_OVER);
  }

  #answer(transport: HttpTransport, respond: Respond): void {
    try {
      const caller = this.#answerWithoutCaller(transport) ? null : this.#callerOf(transport);
      if (caller === null) respond(TAKEN_OVER);
      else if (!isPromise(caller)) this.#serve(transport, caller, respond);
      else
        caller.then((known) => this.#serve(transport, known, respond)).catch((error) => respond(this.#refusal(error)));
    } catch (error) {
      respond(this.#refusal(error));
    }
  }

  #callerOf(transport: HttpTransport): MaybePromise<Caller | undefined> {
    return transport.caller ?? this.gate?.authenticate(transport.header("authorization"));
  }

  #serve(transport: HttpTransport, caller: Caller | undefined, respond: Respond): void {
    transport.caller = caller;
    if (transport.method !== "POST") {
      this.#openSessionStream(transport);
      respond(TAKEN_OVER);
      return;
    }
    const { json, events } = transport.accepted;
    const limit = this.#inbox.messageBytes;
    if (!isJson(transport.header("content-type"))) throw new HttpError(415, "Content-Type must be application/json.");
    if (!json && !events) throw new HttpError(406, "Accept must allow application/json or text/event-stream.");
    checkSize(Number(transport.header("content-length")), limit);
    const onBody = (body: string | MCPError): void => this.#inbox.receive(body, transport, respond);
    transport.readBody(new BodyReader(limit, this.memory, caller?.id, onBody));
  }

  #respond(transport: HttpTransport, answer: Answer): void {
    this.unanswered--;
    if (this.isDraining) this.lastAnsweredAt = Date.now();
    try {
      transport.respond(answer);
    } catch (error) {
      transport.respond(this.#refusal(error));
    }
  }

  /** Answers everything but a POST and the GET for a stream, and says whether it did. Throws for a foreign origin. */
  #answerWithoutCaller(transport: HttpTransport): boolean {
    const { method } = transport;
    // Before the Host check, since balancers probe by address.
    const status = method === "GET" || method === "HEAD" ? this.#statusAt(transport.path) : undefined;
    if (status) {
      transport.send(status === "ok" ? 200 : 503, { ...JSON_TYPE }, JSON.stringify({ status }));
      return true;
    }
    const objection = this.origins.objection(transport);
    if (objection) throw new HttpError(403, objection);
    transport.headers = this.origins.corsHeaders(transport);
    if (method === "POST") return false;
    if (method === "OPTIONS") {
      transport.send(204, { ...transport.headers, ...ALLOWED_METHODS });
      return true;
    }
    if (method !== "GET") throw new HttpError(405, `${method} is not allowed here.`, ALLOWED_METHODS);
    if (!transport.path.startsWith(WELL_KNOWN)) return false;

    const metadata = this.gate?.metadata(transport.path);
    if (!metadata) throw new HttpError(404, "Not found.");
    transport.send(200, { ...transport.headers, ...JSON_TYPE }, JSON.stringify(metadata));
    return true;
  }

  /** The answer to a probe, if the path is one. */
  #statusAt(path: string): "ok" | "starting" | "closing" | undefined {
    const asksIfReady = path.endsWith(READY_PATH);
    if (!asksIfReady && !path.endsWith(HEALTH_PATH)) return undefined;
    if (this.isDraining) return "closing";
    return asksIfReady && !this.library.isReady ? "starting" : "ok";
  }

  #openSessionStream(transport: HttpTransport): void {
    checkVersion(transport.header(VERSION_HEADER));
    const session = transport.session();
    const { scope, caller } = transport;
    if (!scope) {
      const message = "This is an MCP endpoint. POST to it; only a session that initialize began can GET.";
      throw new HttpError(405, message, ALLOWED_METHODS);
    }
    this.#inbox.streams.checkRoom(caller);
    const stream = transport.stream();
    if (!stream) throw new HttpError(406, "Accept must allow text/event-stream.");
    this.#inbox.streams.open(session, scope, stream, caller);
  }

  #refusal(err: unknown): Answer {
    return refusal(this.#readable(err));
  }

  #readable(err: unknown): MCPError {
    if (err instanceof MCPError) return err;
    this.#logger.error({ err }, "A request could not be handled");
    return new HttpError(500, "The request could not be handled. The server's log says why.");
  }
}
