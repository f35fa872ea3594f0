import type { IncomingMessage } from "node:http";

/**
 * As much of `fetch` as the official transport uses, on `node:http`. Node's own gives up on an answer after five minutes of
 * silence, which is less than a call or a question may take, and it costs more than all the rest of a forwarded call.
 * Redirects are left to the transport.
 */
export function nodeFetch(url: string | URL, { method, headers, body, signal }: RequestInit = {}): Promise<Response> {
  const target = url instanceof URL ? url : new URL(url);
  const { request } = process.getBuiltinModule(target.protocol === "https:" ? "node:https" : "node:http");
  const options = {
    method,
    headers: Object.fromEntries(headers instanceof Headers ? headers : new Headers(headers)),
    signal: signal ?? undefined,
  };
  return new Promise((resolve, reject) => {
    request(target, options, (message) => resolve(new NodeResponse(target.href, message) as unknown as Response))
      .on("error", reject)
      .end(body);
  });
}

class NodeResponse {
  readonly status: number;
  readonly statusText: string;
  readonly ok: boolean;
  readonly headers: Pick<Headers, "get" | "has">;
  readonly #message: IncomingMessage;
  #body: ReadableStream | undefined;

  constructor(
    readonly url: string,
    message: IncomingMessage,
  ) {
    this.#message = message;
    this.status = message.statusCode ?? 0;
    this.statusText = message.statusMessage ?? "";
    this.ok = this.status >= 200 && this.status < 300;
    const get = (name: string): string | null => message.headers[name.toLowerCase()]?.toString() ?? null;
    this.headers = { get, has: (name) => get(name) !== null };
  }

  get body(): ReadableStream {
    this.#body ??= process.getBuiltinModule("node:stream").Readable.toWeb(this.#message) as ReadableStream;
    return this.#body;
  }

  async text(): Promise<string> {
    const chunks = await new Promise<Buffer[]>((resolve, reject) => {
      const chunks: Buffer[] = [];
      this.#message.on("data", (chunk) => chunks.push(chunk));
      this.#message.on("end", () => resolve(chunks)).on("error", reject);
    });
    return Buffer.concat(chunks).toString();
  }

  async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }
}
