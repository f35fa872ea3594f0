import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { MemoryBudget } from "../../framework/core/limits/memory-budget.js";
import type { MCPError } from "../../framework/protocol/errors.js";
import { BodyReader } from "../../framework/transport/http/body.js";
import { headersOf, statusOf } from "../../framework/transport/http/http-error.js";
import { MessageTooLarge } from "../../framework/transport/message.js";

/** Reads a request's body within the server's memory budget, for `c.req.text()` and `c.req.json()` to give. */
export async function readBody(c: Context, memory: MemoryBudget, limit: number, callerId?: string): Promise<void> {
  const body = await new Promise<string | MCPError>((resolve) => {
    if (Number(c.req.header("Content-Length")) > limit) return resolve(new MessageTooLarge(limit));
    const reader = new BodyReader(limit, memory, callerId, resolve);
    feed(reader, c.req.raw.body).catch(() => reader.cutOff());
  });
  if (typeof body === "string") {
    Object.assign(c.req.bodyCache, { text: Promise.resolve(body) });
    return;
  }
  const text = body instanceof MessageTooLarge ? `The catalogue takes at most ${limit / 1024} KiB here.` : body.message;
  const status = statusOf(body, undefined) as ContentfulStatusCode;
  throw new HTTPException(status, { res: c.text(text, status, { ...headersOf(body), Connection: "close" }) });
}

/** The keys of a body that is a JSON object. Any other body has none. */
export async function readFields(c: Context): Promise<Record<string, unknown>> {
  return Object(await c.req.json().catch(() => undefined));
}

async function feed(reader: BodyReader, body: Request["body"]): Promise<void> {
  // To cancel a refused body would drop the connection, and the answer with it.
  for await (const piece of body?.values({ preventCancel: true }) ?? []) {
    reader.push(piece);
    if (reader.isDone) return;
  }
  reader.end();
}
