import type { IncomingMessage, ServerResponse } from "node:http";
import type { Server } from "node:net";
import type { Payload } from "../../protocol/encode.js";
import { isLoopback } from "../../support/loopback.js";
import { later } from "../../support/timers.js";
import type { Sink } from "../output-queue.js";
import type { BodyReader } from "./body.js";
import type { HeaderMap } from "./http-error.js";
import { type HttpParts, HttpTransport } from "./http-transport.js";

/** What Express and others add to a request. */
type HostedRequest = IncomingMessage & { body?: unknown; originalUrl?: string };

/** How long the rest of an unwanted body is discarded. Closing at once would reset the connection and lose the answer. */
const LINGER_MS = 10_000;
const LONG_TEXT = 16 * 1024;

const loopbackOnly = new WeakMap<Server, boolean>();

export class NodeTransport extends HttpTransport {
  readonly method: string;
  readonly #req: HostedRequest;
  readonly #res: ServerResponse;
  readonly #parsedBody: unknown;

  constructor(parts: HttpParts, req: HostedRequest, res: ServerResponse, parsedBody?: unknown) {
    super(parts);
    this.method = req.method as string;
    this.#req = req;
    this.#res = res;
    this.#parsedBody = parsedBody;
  }

  get url(): string {
    const req = this.#req;
    const scheme = "encrypted" in req.socket ? "https" : "http";
    const host = this.header("host");
    const named = `${scheme}://${host}${req.originalUrl ?? req.url}`;
    return URL.canParse(named) && !host?.includes("@") ? named : `${scheme}://localhost/`;
  }

  get path(): string {
    return pathOf(this.#req.originalUrl ?? (this.#req.url as string));
  }

  get address(): string {
    return this.#req.socket.remoteAddress ?? "unknown";
  }

  get isDisconnected(): boolean {
    return isOver(this.#res);
  }

  get isLoopbackOnly(): boolean {
    const { server } = this.#req.socket as { server?: Server };
    if (!server) return false;
    let known = loopbackOnly.get(server);
    if (known === undefined) {
      const bound = server.address();
      known = typeof bound === "object" && isLoopback(bound?.address ?? "");
      loopbackOnly.set(server, known);
    }
    return known;
  }

  header(name: string): string | undefined {
    const { headers } = this.#req;
    // HTTP/2 has the host under another name.
    return (name === "host" ? (headers.host ?? headers[":authority"]) : headers[name]) as string | undefined;
  }

  readBody(reader: BodyReader): void {
    const req = this.#req;
    if (this.#parsedBody !== undefined || req.readableEnded) {
      reader.parsed(this.#parsedBody ?? req.body);
    } else if (req.destroyed) {
      reader.cutOff();
    } else {
      req.on("data", (piece: Buffer) => reader.push(piece));
      req.on("end", () => reader.end());
      req.on("error", () => reader.cutOff());
    }
  }

  send(status: number, headers: HeaderMap, body: Payload = ""): void {
    const res = this.#res;
    if (res.headersSent) return void res.end();
    const isText = typeof body === "string";
    const text = isText ? body : body.head;
    const textBytes = Buffer.byteLength(text);
    // ASCII is written by a plain copy. Node joins "latin1" text to the headers, which pays only while it is short.
    const encoding = textBytes !== text.length ? "utf8" : textBytes > LONG_TEXT ? "ascii" : "latin1";
    if (status !== 204) headers["content-length"] = `${isText ? textBytes : textBytes + body.tail.length}`;
    res.writeHead(status, headers);
    if (isText) {
      res.end(text, encoding);
    } else {
      res.write(text, encoding);
      res.end(body.tail);
    }
    if (status >= 400 && !this.#req.complete) later(LINGER_MS, () => this.#req.complete || this.#req.destroy());
  }

  onDisconnect(listener: () => void): void {
    onClose(this.#res, listener);
  }

  toRequest(body: string): Request {
    const req = this.#req;
    const headers = new Headers();
    for (const [name, values = []] of Object.entries(req.headers)) {
      // HTTP/2's pseudo-headers are not valid names.
      if (!name.startsWith(":")) for (const value of [values].flat()) headers.append(name, value);
    }
    return new Request(this.url, { method: this.method, headers, body });
  }

  protected open(status: number, headers: HeaderMap): Sink {
    // The host framework may have given up on the request and answered it.
    if (!this.#res.headersSent) this.#res.writeHead(status, headers);
    return new NodeSink(this.#res);
  }
}

export function pathOf(target: string): string {
  const query = target.indexOf("?");
  return query === -1 ? target : target.slice(0, query);
}

/** A response of HTTP/2 keeps its state on its stream. */
function isOver(res: ServerResponse & { stream?: { destroyed: boolean } }): boolean {
  return (res.stream ?? res).destroyed || res.writableEnded;
}

function onClose(res: ServerResponse, listener: () => void): void {
  if (isOver(res)) listener();
  // A call adds one for each question that it asks. They must go at the close, since an idle socket keeps `res`.
  else res.setMaxListeners(0).once("close", listener);
}

class NodeSink implements Sink {
  readonly #res: ServerResponse;

  constructor(res: ServerResponse) {
    this.#res = res;
  }

  write(piece: string | Uint8Array): boolean {
    return !isOver(this.#res) && this.#res.write(piece);
  }

  onDrain(listener: () => void): void {
    this.#res.on("drain", listener);
  }

  onClose(listener: () => void): void {
    onClose(this.#res, listener);
  }

  end(): void {
    this.#res.end();
  }

  abort(): void {
    this.#res.destroy();
  }
}
