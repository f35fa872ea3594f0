// Puts the other server's questions to the caller. A handler that asks runs again from the top, so each request that the
// other server has already answered is remembered, and none is sent twice.

import { asksForInput } from "../core/asking/resumption.js";
import type { Context, SamplingRequest } from "../definitions/context.js";
import { MCPError } from "../protocol/errors.js";
import type { InputRequest, JsonObject, LooseObject } from "../protocol/types.js";
import { sleep } from "../support/timers.js";

interface Upstream {
  /** `retry` has the answers to the last request, and its state. */
  send(retry: JsonObject | undefined): Promise<LooseObject>;
  abandon(requestState: unknown): void;
}

const MOST_REQUESTS = 50;
/** A server that asks nothing, but wants the request again, is busy. */
const BUSY_WAIT_MS = 250;

export async function relay(upstream: Upstream, ctx: Context): Promise<LooseObject> {
  let result = await sendFirst(upstream, ctx);
  const usedKeys = new Set<string>();
  for (let count = 1; asksForInput(result); count++) {
    const { inputRequests = {}, requestState } = result;
    const asking = Object.entries<InputRequest>(inputRequests).map(async ([key, question]) => {
      // A server may use a key again, and the earlier answer must not count for the new question.
      const ownKey = usedKeys.has(key) ? `${key} (${count})` : key;
      usedKeys.add(ownKey);
      return [key, await ask(ownKey, question, ctx)];
    });
    const answers = await Promise.all(asking).catch((error) => {
      upstream.abandon(requestState);
      throw error;
    });
    if (count >= MOST_REQUESTS) {
      upstream.abandon(requestState);
      throw new MCPError(`The mounted server still had questions after ${MOST_REQUESTS} rounds.`);
    }
    result = await ctx.memo(`mount ${count}`, async () => {
      if (answers.length === 0) await sleep(BUSY_WAIT_MS);
      return upstream.send({ inputResponses: Object.fromEntries(answers), requestState });
    });
  }
  return result;
}

/** The usual result is final at once, and is spared the trip through JSON that a remembered value makes. */
async function sendFirst(upstream: Upstream, ctx: Context): Promise<LooseObject> {
  let fresh: LooseObject | undefined;
  const questions = await ctx.memo("mount 0", async () => {
    fresh = await upstream.send(undefined);
    return asksForInput(fresh) ? fresh : undefined;
  });
  return questions ?? fresh ?? upstream.send(undefined);
}

async function ask(key: string, { method, params }: InputRequest, ctx: Context): Promise<unknown> {
  if (method === "roots/list") return { roots: await ctx.listRoots(key) };
  if (method === "sampling/createMessage") return ctx.sample(key, params as SamplingRequest);
  if (method !== "elicitation/create") throw new MCPError("The mounted server asked a question of an unknown kind.");
  const { mode, message, url, requestedSchema } = params as LooseObject;
  return mode === "url" ? ctx.elicit(key, { message, url }) : ctx.elicit(key, { message, schema: requestedSchema });
}
