import { SMALL_BYTES } from "../../core/limits/memory-budget.js";
import type { Payload } from "../../protocol/encode.js";
import type { Sink } from "../output-queue.js";
import type { BodyReader } from "./body.js";
import type { HeaderMap } from "./http-error.js";
import { type HttpParts, HttpTransport } from "./http-transport.js";

/** What a `Request` does not tell, and a server that has opened the port itself knows. */
export interface BoundPort {
  readonly isLoopbackOnly: boolean;
  addressOf(request: Request): string | undefined;
}

/** A request's URL is already normal, so it needs no parsing. */
const PATH = /^[^/]*\/\/[^/]*(\/[^?#]*)/;
const LONG_LIST_BYTES = 32 * 1024;
const utf8 = new TextEncoder();

export class FetchTransport extends HttpTransport {
  readonly #request: Request;
  readonly #headers: Headers;
  readonly #parsedBody: unknown;
  readonly #port: BoundPort | undefined;
  readonly #respond: (response: Response) => void;
  #disconnectListeners: (() => void)[] | undefined;
  #isBodyCancelled = false;

  constructor(
    parts: HttpParts,
    request: Request,
    respond: (response: Response) => void,
    { parsedBody, port }: { parsedBody?: unknown; port?: BoundPort },
  ) {
    super(parts);
    this.#request = request;
    this.#headers = request.headers;
    this.#respond = respond;
    this.#parsedBody = parsedBody;
    this.#port = port;
  }

  get address(): string {
    return this.#port?.addressOf(this.#request) ?? "unknown";
  }

  get isLoopbackOnly(): boolean {
    return this.#port?.isLoopbackOnly ?? false;
  }

  get method(): string {
    return this.#request.method;
  }

  get url(): string {
    return this.#request.url;
  }

  get path(): string {
    return PATH.exec(this.#request.url)?.[1] ?? "/";
  }

  /** Runtimes tell of a lost client by aborting the request, or by cancelling the response's body, or both. */
  get isDisconnected(): boolean {
    return this.#isBodyCancelled || this.#request.signal.aborted;
  }

  header(name: string): string | undefined {
    return this.#headers.get(name) ?? (name === "host" ? new URL(this.#request.url).host : undefined);
  }

  readBody(reader: BodyReader): void {
    const request = this.#request;
    if (this.#parsedBody !== undefined || request.bodyUsed) {
      reader.parsed(this.#parsedBody);
      return;
    }
    // The runtime holds a body to its stated length, and reads it fastest in one piece.
    const isSmall = Number(this.header("content-length") ?? Number.NaN) <= SMALL_BYTES;
    const body = isSmall && !reader.options?.keepsBytes ? undefined : request.body;
    const reading = body ? pipe(body, reader) : request.text().then((text) => reader.parsed(text));
    reading.catch(() => reader.cutOff());
  }

  send(status: number, headers: HeaderMap, body?: Payload): void {
    this.#respond(new Response(body ? bodyOf(body) : null, { status, headers }));
  }

  onDisconnect(listener: () => void): void {
    if (this.isDisconnected) {
      listener();
      return;
    }
    if (!this.#disconnectListeners) this.#request.signal.addEventListener("abort", () => this.#disconnected());
    this.#disconnectListeners = [...(this.#disconnectListeners ?? []), listener];
  }

  toRequest(body: string): Request {
    const { url, method, headers, signal } = this.#request;
    return new Request(url, { method, headers, body, signal });
  }

  protected open(status: number, headers: HeaderMap): Sink {
    const sink = new WebSink(this, () => {
      this.#isBodyCancelled = true;
      this.#disconnected();
    });
    this.#respond(new Response(sink.body, { status, headers }));
    return sink;
  }

  #disconnected(): void {
    for (const listener of this.#disconnectListeners?.splice(0) ?? []) listener();
  }
}

async function pipe(body: ReadableStream<Uint8Array>, reader: BodyReader): Promise<void> {
  const source = body.getReader();
  // A refused body is not cancelled: some runtimes would drop the connection, and the answer with it.
  while (!reader.isDone) {
    const { done, value } = await source.read();
    if (done) reader.end();
    else reader.push(value);
  }
}

function bodyOf(payload: Payload): string | Uint8Array | ReadableStream<Uint8Array> {
  if (typeof payload === "string") return payload;
  const { tail } = payload;
  const head = utf8.encode(payload.head);
  if (tail.length < LONG_LIST_BYTES) {
    const whole = new Uint8Array(head.length + tail.length);
    whole.set(head);
    whole.set(tail, head.length);
    return whole;
  }
  // A `Response` copies bytes, but passes a stream's chunks on as they are.
  return new ReadableStream({
    start(controller) {
      controller.enqueue(head);
      controller.enqueue(tail);
      controller.close();
    },
  });
}

class WebSink implements Sink {
  readonly body: ReadableStream<Uint8Array>;
  readonly #transport: HttpTransport;
  #controller!: ReadableStreamDefaultController<Uint8Array>;
  #onDrain: (() => void) | undefined;

  constructor(transport: HttpTransport, cancel: () => void) {
    this.#transport = transport;
    const start = (controller: ReadableStreamDefaultController<Uint8Array>): void => {
      this.#controller = controller;
    };
    const pull = async (): Promise<void> => {
      // `enqueue` may pull at once, before `write` has returned.
      await undefined;
      if (this.#isEmpty) this.#onDrain?.();
    };
    this.body = new ReadableStream({ start, pull, cancel });
  }

  get #isEmpty(): boolean {
    return (this.#controller.desiredSize ?? 0) > 0;
  }

  write(piece: string | Uint8Array): boolean {
    // A stream that the runtime has cancelled throws, and a call may hear of that before this sink's owner does.
    if (this.#transport.isDisconnected) return false;
    this.#controller.enqueue(typeof piece === "string" ? utf8.encode(piece) : piece);
    return this.#isEmpty;
  }

  onDrain(listener: () => void): void {
    this.#onDrain = listener;
  }

  onClose(listener: () => void): void {
    this.#transport.onDisconnect(listener);
  }

  end(): void {
    if (!this.#transport.isDisconnected) this.#controller.close();
  }

  abort(): void {
    this.#controller.error(new Error("The client stopped reading"));
  }
}
