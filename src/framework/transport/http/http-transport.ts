import type { Caller } from "../../access/caller.js";
import { Hold, type MemoryBudget } from "../../core/limits/memory-budget.js";
import type { MessageStream } from "../../core/transport.js";
import type { Session, Sessions } from "../../handshake/session.js";
import { encodeSessionId, nonceOf } from "../../handshake/session-id.js";
import { type Payload, payloadText } from "../../protocol/encode.js";
import type { MCPError } from "../../protocol/errors.js";
import { MODERN_VERSION } from "../../protocol/versions.js";
import type { DeliveredItems } from "../../sources/view.js";
import type { Answer } from "../answer.js";
import { VERSION_HEADER } from "../era.js";
import type { SessionTransport } from "../inbox.js";
import { OutputQueue, PIECE_BYTES, type Sink } from "../output-queue.js";
import { BodyReader } from "./body.js";
import { type Download, sendDownload } from "./download.js";
import { EVENT_STREAM_HEADERS, EventStream } from "./event-stream.js";
import { type HeaderMap, HttpError, headersOf, statusOf } from "./http-error.js";
import { type Accepted, acceptedTypes } from "./media-types.js";

export interface HttpParts {
  readonly sessions: Sessions;
  readonly memory: MemoryBudget;
}

const SESSION_HEADER = "mcp-session-id";
const utf8 = new TextEncoder();

/**
 * One HTTP request and its response. It answers with JSON, and turns to a stream only when there is more to send. The
 * abstract members are all that differs between `node:http` and the Fetch API.
 */
export abstract class HttpTransport implements SessionTransport {
  caller: Caller | undefined;
  isPreview = false;
  delivered: DeliveredItems | undefined;
  /** Sent with whatever the response turns out to be. */
  headers: HeaderMap | undefined;
  readonly #parts: HttpParts;
  #stream: EventStream | undefined;

  constructor(parts: HttpParts) {
    this.#parts = parts;
  }

  abstract readonly method: string;
  /** As this server was asked, which behind a proxy may not be how the client asked. */
  abstract readonly url: string;
  /** Without the query. */
  abstract readonly path: string;
  /** `"unknown"` where the runtime does not tell. */
  abstract readonly address: string;
  /** Whether the server is known to listen on loopback only. */
  abstract readonly isLoopbackOnly: boolean;
  abstract readonly isDisconnected: boolean;
  abstract header(name: string): string | undefined;
  abstract onDisconnect(listener: () => void): void;
  abstract toRequest(body: string): Request;
  abstract readBody(reader: BodyReader): void;
  /** Sends a whole response. It may add to `headers`. */
  abstract send(status: number, headers: HeaderMap, body?: Payload): void;
  /** Sends the head of a response whose body follows. */
  protected abstract open(status: number, headers: HeaderMap): Sink;

  get accepted(): Accepted {
    return acceptedTypes(this.header("accept"));
  }

  /** The caller is part of it, so that knowing a session's id gives no hold on its calls. */
  get scope(): string | undefined {
    const id = this.header(SESSION_HEADER);
    const nonce = id === undefined || this.header(VERSION_HEADER) === MODERN_VERSION ? undefined : nonceOf(id);
    return nonce && this.caller ? `${nonce}:${this.caller.id}` : nonce;
  }

  session(): Session {
    const id = this.header(SESSION_HEADER);
    if (id === undefined) return this.#parts.sessions.unbegun;
    if (!nonceOf(id)) throw new HttpError(404, "The session is not known. Initialize again.");
    return this.#parts.sessions.withId(id);
  }

  begin({ claims }: Session): void {
    this.headers = { ...this.headers, [SESSION_HEADER]: encodeSessionId(claims) };
  }

  stream(): MessageStream | undefined {
    if (!this.#stream && this.accepted.events) {
      const sink = this.open(200, { ...this.headers, ...EVENT_STREAM_HEADERS });
      this.#stream = new EventStream(sink, this.#parts.memory, this.caller?.id);
    }
    return this.#stream;
  }

  respond({ body, error, era, isTakenOver }: Answer): void {
    if (isTakenOver) return;
    const status = error ? statusOf(error, era) : body ? 200 : 202;
    // A request that was cancelled has no answer, and only a stream can say that.
    const needsStream = body ? status === 200 && !this.accepted.json : era !== undefined;
    const stream = this.#stream ?? (needsStream ? this.stream() : undefined);
    if (stream) {
      if (body) stream.write(payloadText(body));
      stream.end();
      return;
    }
    const headers: HeaderMap = body ? { "content-type": "application/json" } : {};
    if (this.headers || error) Object.assign(headers, this.headers, error && headersOf(error));
    if (typeof body === "string" && body.length > PIECE_BYTES) this.#sendInPieces(status, headers, body);
    else this.send(status, headers, body);
  }

  /** For a route: the request's body, within the limit and the budget. */
  readBytes(limit: number): Promise<Uint8Array> {
    return new Promise((resolve, reject) => {
      const onDone = (body: string | MCPError): void =>
        typeof body === "string" ? resolve(reader.bytes ?? utf8.encode(body)) : reject(body);
      const reader = new BodyReader(limit, this.#parts.memory, this.caller?.id, onDone, { keepsBytes: true });
      this.readBody(reader);
    });
  }

  /** For a route: answers with 200. */
  async reply(headers: HeaderMap, body: string | Uint8Array | Download): Promise<void> {
    if (typeof body === "string" || body instanceof Uint8Array) return this.#sendInPieces(200, headers, body);
    const hold = new Hold(this.#parts.memory, this.caller?.id);
    await sendDownload(body, hold, () => this.open(200, { ...headers, "content-length": `${body.size}` }));
  }

  #sendInPieces(status: number, headers: HeaderMap, body: string | Uint8Array): void {
    const bytes = typeof body === "string" ? utf8.encode(body) : body;
    const sink = this.open(status, { ...headers, "content-length": `${bytes.length}` });
    const queue = new OutputQueue(sink, this.#parts.memory, this.caller?.id).open();
    queue.push(bytes);
    queue.end();
  }
}
