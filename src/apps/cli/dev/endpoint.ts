import { createParser, type EventSourceParser } from "eventsource-parser";
import type { Workspace } from "./workspace.js";

/** Answers a request to /mcp from the newest version. */
export async function serveMcp(request: Request, workspace: Workspace): Promise<Response> {
  // The guard has passed it, and a module's own list of origins is meant for where it is deployed.
  request.headers.delete("Origin");
  let version = await workspace.current();
  const listens = request.method === "GET" || request.headers.get("Mcp-Method") === "subscriptions/listen";
  if (!listens) return version.serve(request);

  const response = await version.serve(request.clone());
  if (!response.ok || !response.body) return response;

  // A host need not listen again once its stream has ended. So it keeps one stream, fed by each version in turn.
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
  async function relay(first: ReadableStream<Uint8Array>): Promise<void> {
    for (let events: typeof first | null = first; events; ) {
      const resumed = events !== first;
      const isSeam = (message: { method?: string; result?: object }): boolean =>
        message.result ? version.isRetired : resumed && message.method === "notifications/subscriptions/acknowledged";
      await events.pipeThrough(without(isSeam)).pipeTo(writable, { preventClose: true });
      if (!version.isRetired) break;
      version = await workspace.current();
      const next = await version.serve(request.clone());
      events = next.ok ? next.body : null;
      // It may have come between the two streams.
      if (workspace.failure) version.announce();
    }
    await writable.close();
  }
  relay(response.body).catch((error) => writable.abort(error));
  return new Response(readable, response);
}

/** Leaves some messages out of an event stream. Comments stay, since they keep the connection open. */
function without(unwanted: (message: object) => boolean): TransformStream<Uint8Array, Uint8Array> {
  const decoder = new TextDecoder();
  let parser: EventSourceParser;
  return new TransformStream({
    start(stream): void {
      const write = (text: string): void => stream.enqueue(new TextEncoder().encode(text));
      parser = createParser({
        onEvent: ({ data }) => unwanted(JSON.parse(data)) || write(`event: message\ndata: ${data}\n\n`),
        onComment: () => write(":\n\n"),
      });
    },
    transform: (chunk) => parser.feed(decoder.decode(chunk, { stream: true })),
  });
}
