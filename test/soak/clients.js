// The kinds of MCP client in the soak. Each function is one visit.

import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const HEADERS = { "content-type": "application/json", accept: "application/json, text/event-stream" };

export async function connectListening({ url, keys }, mode) {
  const client = new Client(
    { name: "soak", version: "1" },
    { capabilities: { elicitation: {} }, versionNegotiation: { mode } },
  );
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { name: "Ada", age: 36 } }));
  const requestInit = { headers: { authorization: `Bearer ${keys.ada}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  if (mode === "auto") await client.listen({ promptsListChanged: true, resourceSubscriptions: ["docs://guide"] });
  return client;
}

const official = (mode) => async (soak) => {
  const client = await connectListening(soak, mode);
  for (let round = 0; round < 10; round++) {
    assert.ok((await client.listPrompts()).prompts.length > 50);
    await client.getPrompt({ name: "file-1", arguments: { topic: "x".repeat(round * 1000) } });
    await client.complete({ ref: { type: "ref/prompt", name: "changing" }, argument: { name: "a", value: "" } });
    const { messages, _meta } = await client.getPrompt({ name: "released" });
    assert.ok(messages[0].content.text.startsWith("Release") && _meta["cuecard/version"].commit);
    await client.readResource({ uri: "docs://guide" });
  }
  assert.equal((await client.getPrompt({ name: "interview" })).messages[0].content.text, "Ada is 36");
  await client.close();
};

/** Sends `share` of a request, reads nothing, and hangs up. */
const rude =
  (method, params, { share = 1, stayMs }) =>
  async ({ url, keys }) => {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { ...params, _meta: { progressToken: 1 } } });
    const headers = { ...HEADERS, authorization: `Bearer ${keys.sam}`, "content-length": body.length };
    const req = request(url, { method: "POST", agent: false, headers });
    req.on("response", (res) => res.on("error", () => {})).on("error", () => {});
    const closed = once(req, "close").catch(() => {});
    req.write(body.slice(0, body.length * share));
    await sleep(stayMs);
    req.destroy();
    await closed;
  };

export const CLIENTS = {
  modern: official("auto"),
  handshake: official("legacy"),
  slowReader: rude("tools/call", { name: "flood" }, { stayMs: 2000 }),
  leavesMidCall: rude("prompts/get", { name: "slow", arguments: { ms: "100" } }, { stayMs: 20 }),
  leavesMidRequest: rude(
    "prompts/get",
    { name: "echo", arguments: { text: "x".repeat(100_000) } },
    { share: 0.5, stayMs: 20 },
  ),
};
