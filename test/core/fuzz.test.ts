// Whatever a client sends gets a well-formed answer, and never an internal error. FUZZ_RUNS makes a longer run.

import fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
import { z } from "zod";
import { addLibrary } from "../fixtures/library.js";
import { fewOrAll } from "../support/seeds.js";
import { makeServer } from "../support/server.js";
import { JSON_HEADERS, MODERN, modernMeta, rpc } from "../support/wire.js";

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? fewOrAll(100, 500)) };
const METHODS =
  `initialize ping server/discover subscriptions/listen logging/setLevel completion/complete prompts/list prompts/get
  tools/list tools/call resources/list resources/templates/list resources/read resources/subscribe notifications/cancelled`.split(
    /\s+/,
  );
const ODD_KEYS = ["__proto__", "constructor", "toString", "toJSON", "length", "then"];

const base64url = (text) => Buffer.from(text).toString("base64url");
const oneOf = (...values) => fc.constantFrom(...values);
const text = fc.oneof(fc.string({ unit: "binary" }), oneOf("", "1", "[1]", "{}", "a,b", "%", "\ud800", ...ODD_KEYS));
const json = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  text,
  fc.dictionary(oneOf(...ODD_KEYS), fc.jsonValue({ maxDepth: 1 })),
);
const mostly = (usual) => fc.oneof({ arbitrary: usual, weight: 5 }, json);
const some = (fields) => fc.record(fields, { requiredKeys: [] });

const name = mostly(
  oneOf("review", "typed", "interview", "survey", "add", "raw", "routed", "search_prompts", "get_prompt"),
);
const uri = mostly(
  fc.oneof(
    oneOf("docs://guide", "t://{a}{/ids*}{?q}"),
    text.map((rest) => `t://${rest}`),
  ),
);
const args = fc.dictionary(
  oneOf("a", "ids", "language", "depth", "region", "query", "limit", "name", "arguments", ...ODD_KEYS),
  json,
);
const capabilities = mostly(
  some({ elicitation: mostly(some({ url: json })), sampling: json, roots: json, extensions: json }),
);
const answer = mostly(
  some({ action: mostly(oneOf("accept", "cancel")), content: mostly(some({ name: json, age: json })), roots: json }),
);
const optionalParams = some({
  arguments: mostly(args),
  cursor: mostly(text.map((key) => base64url(`prompts:${key}`))),
  ref: mostly(some({ type: oneOf("ref/prompt", "ref/resource"), name, uri })),
  argument: mostly(some({ name: mostly(oneOf("language", "a")), value: json })),
  context: mostly(some({ arguments: json })),
  notifications: mostly(some({ resourceSubscriptions: json, toolsListChanged: json })),
  inputResponses: mostly(some({ who: answer, age: answer, roots: answer, "arguments-1": answer })),
  protocolVersion: json,
  capabilities,
  clientInfo: mostly(some({ name: json })),
  level: json,
  requestId: json,
});
const params = fc.tuple(name, uri, optionalParams).map(([name, uri, rest]) => ({ name, uri, ...rest }));
const headerText = fc.string({ unit: fc.integer({ min: 0x20, max: 0xff }).map((code) => String.fromCharCode(code)) });

let server;
beforeEach(() => {
  server = addLibrary(
    makeServer({ pageSize: 2, askMissing: true, promptsAsTools: "search", logCalls: true, limits: { askMs: 5 } }),
  );
  const schema = z.object({
    a: z.union([z.int(), z.boolean(), z.looseObject({})]),
    ids: z.array(z.number()).optional(),
  });
  server.prompt({ name: "typed", schema }, (_, { client }) => `${client.can("roots")} ${!!client.extension("a")}`);
  server.tool(
    { name: "raw", schema: { type: "object", additionalProperties: { type: "array", uniqueItems: true } } },
    () => "ok",
  );
  server.resourceTemplate({ name: "t", uriTemplate: "t://{a}{/ids*}{?q}", schema }, () => "ok");

  // Unlike the library's, this one copes with a user who declines.
  server.removePrompt("interview");
  server.prompt(
    { name: "interview" },
    async (_, ctx) => (await ctx.elicit("who", { message: "?", schema: z.object({ name: z.string() }) })).action,
  );
});

async function expectSoundAnswer(body, headers) {
  const response = await server.fetch(
    new Request("http://localhost/mcp", { method: "POST", headers: { ...JSON_HEADERS, ...headers }, body }),
  );
  expect(response.status).toBeLessThan(500);
  if (response.headers.get("content-type") !== "application/json") await response.body?.cancel();
  else
    for (const answer of [await response.json()].flat()) expect(Object.keys(answer).at(-1)).toMatch(/^(result|error)$/);
  expect(server.logged.splice(0).filter(({ level }) => level === "error")).toEqual([]);
}

const fuzz = (title, ...property) => test(title, () => fc.assert(fc.asyncProperty(...property), RUNS), 600_000);

fuzz(
  "messages",
  fc.oneof(
    text,
    fc.json(),
    fc
      .array(some({ jsonrpc: oneOf("2.0"), id: json, method: json, params: json, result: json }))
      .map((batch) => JSON.stringify(batch.length === 1 ? batch[0] : batch)),
  ),
  (body) => expectSoundAnswer(body, {}),
);

fuzz(
  "modern requests",
  oneOf(...METHODS, "prompts/get", "tools/call"),
  params,
  capabilities,
  fc.option(json, { freq: 2, nil: undefined }),
  (method, sent, able, requestState) => {
    const named = method === "resources/read" ? sent.uri : sent.name;
    const mirrored = `=?base64?${Buffer.from(typeof named === "string" ? named : "").toString("base64")}?=`;
    const body = JSON.stringify(rpc(method, { ...sent, requestState, _meta: modernMeta(able) }));
    return expectSoundAnswer(body, { "mcp-protocol-version": MODERN, "mcp-method": method, "mcp-name": mirrored });
  },
);

const claims = fc.oneof(
  headerText,
  some({ version: json, begunAt: json, capabilities, info: json }).map((each) => base64url(JSON.stringify(each))),
);

fuzz(
  "handshake requests and session ids",
  oneOf(...METHODS, "prompts/get", "tools/call"),
  params,
  claims,
  (method, sent, claimed) =>
    expectSoundAnswer(JSON.stringify(rpc(method, sent)), { "mcp-session-id": `${"0".repeat(36)}.${claimed}` }),
);

const headerName = oneOf(
  "accept",
  "content-type",
  "content-length",
  "origin",
  "host",
  "mcp-session-id",
  "mcp-protocol-version",
  "mcp-name",
  "mcp-param-region",
);

fuzz(
  "headers",
  fc.dictionary(
    headerName,
    fc.oneof(
      headerText,
      headerText.map((value) => `=?base64?${value}?=`),
    ),
    { maxKeys: 2 },
  ),
  (headers) => {
    const body = JSON.stringify(
      rpc("tools/call", { name: "routed", arguments: { region: "eu" }, _meta: modernMeta() }),
    );
    return expectSoundAnswer(body, {
      "mcp-protocol-version": MODERN,
      "mcp-method": "tools/call",
      "mcp-name": "routed",
      ...headers,
    });
  },
);

const templateText = fc.string({
  unit: oneOf("{a}", "{+b}", "{/c*}", "{?d,e}", "{;f}", "{.g}", "{#h}", "{&i}", "{", "}", "/", "x"),
});
const uriText = fc.string({ unit: oneOf("/", "x", "?", "&", "=", "d", ";f", ".", "#", "%", "%41", ",") });

fuzz("URI templates", templateText, uriText, async (template, rest) => {
  try {
    server.resourceTemplate({ name: "fuzzed", uriTemplate: `f://${template}` }, (_, values) => JSON.stringify(values));
  } catch ({ message }) {
    expect(message).toContain("the uriTemplate has");
  }
  await expectSoundAnswer(JSON.stringify(rpc("resources/read", { uri: `f://${rest}` })), {});
  server.removeResource("fuzzed");
});
