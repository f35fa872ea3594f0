import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { MODEL_APIS } from "./model-apis.js";

/** What the model got, alike for every API. */
export interface ModelRequest {
  system: string;
  /** All that was said as the user. */
  text: string;
  tools: { name: string; description: string; schema: object }[];
  /** What each of its tool calls gave, in order. */
  results: string[];
  body: unknown;
}

/** `tool` is matched against the names that the host offers, which have its own prefix. */
type ToolCall = { tool: RegExp; args: object };
/** A function may make no call, as for a request of a subagent's. */
export type Step = ToolCall | ((request: ModelRequest) => ToolCall | undefined);

/** A stand-in for a model, on loopback. It makes one tool call for each step, and then says "ok". */
export async function startModel(steps: Step[] = []) {
  const requests: ModelRequest[] = [];
  const failures: unknown[] = [];

  function nextCall(request: ModelRequest) {
    const step = steps[request.results.length];
    const call = typeof step === "function" ? step(request) : step;
    if (!call) return undefined;
    const { tool: wanted, args } = call;
    const tool = request.tools.find(({ name }) => wanted.test(name));
    if (!tool) throw new Error(`No tool matches ${wanted}: ${request.tools.map(({ name }) => name).join(", ")}`);
    return { tool, args };
  }

  const server = createServer(async (incoming, response) => {
    const api = MODEL_APIS.find(({ path }) => path.test(incoming.url.split("?")[0]));
    if (!api) return response.writeHead(404).end();
    let call;
    try {
      const body = await json(incoming);
      const request = { ...api.read(body), body };
      // A request with no tools is the host's own, such as one for the conversation's title.
      if (request.tools.length > 0) {
        requests.push(request);
        call = nextCall(request);
      }
    } catch (failure) {
      failures.push(failure);
    }
    response.writeHead(200, { "Content-Type": "text/event-stream" });
    for (const event of api.stream(call, `call_${requests.length}`)) {
      response.write(`${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    failures,
    stop: () => server.close().closeAllConnections(),
  };
}
