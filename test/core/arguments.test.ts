import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import { connect } from "cuecard/testing";
import fc from "fast-check";
import * as v from "valibot";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { failureOf, makeServer, textOf } from "../support/server.js";
import { rpc } from "../support/wire.js";

/** A prompt that gives back the arguments that its handler got. */
function echoing(inputs) {
  const client = connect(makeServer().prompt({ name: "echo", ...inputs }, (args) => JSON.stringify(args)));
  return {
    get: async (args?) => JSON.parse(textOf(await client.request("prompts/get", { name: "echo", arguments: args }))),
    fail: (args?) => failureOf(client.request("prompts/get", { name: "echo", arguments: args })),
    listed: async () => (await client.listPrompts()).prompts[0].arguments,
  };
}

const withField = (field) => echoing({ schema: z.object({ n: field }) });

describe("a string is decoded by its declared type", () => {
  test.each([
    ["an integer", z.number().int(), "7", 7],
    ["a number among spaces", z.number(), " -2.50 ", -2.5],
    ["false", z.boolean(), "false", false],
    ["a coerced false", z.coerce.boolean(), "OFF", false],
    ["yes", z.boolean(), "Yes", true],
    ["a JSON array", z.array(z.number()), "[4,9]", [4, 9]],
    ["a list", z.array(z.number()), "4, 9", [4, 9]],
    ["a list of words", z.array(z.string()), "a b, 007,", ["a b", "007"]],
    ["a list of members", z.array(z.enum(["dry", "warm"])), "Dry,warm", ["dry", "warm"]],
    ["a tuple", z.tuple([z.number(), z.boolean()]), "3, no", [3, false]],
    ["an object", z.object({ a: z.number() }), '{"a":1}', { a: 1 }],
    ["a member in another case", z.enum(["dry", "warm"]), " WARM ", "warm"],
    ["a member that differs from another only in case", z.enum(["a", "A"]), "A", "A"],
    ["a numeric literal", z.literal([1, 2]), "2", 2],
    ["a member or a number", z.union([z.literal("all"), z.number()]), "12", 12],
    ["null", z.number().nullable(), "null", null],
    ["a union with string", z.union([z.number(), z.string()]), " 7 ", " 7 "],
    ["a schema with an id", z.number().meta({ id: "Count" }), "3", 3],
    ["the input of a transform", z.number().transform((n) => n * 2), "4", 8],
    ["by its own preprocessor", z.preprocess((sent) => Number(sent.slice(1)), z.number()).optional(), "#12", 12],
    ["into its fallback", z.number().catch(3), "many", 3],
    ["past its fallback", z.number().catch(3), "4", 4],
    ["a coerced date", z.coerce.date().transform((date) => date.getUTCFullYear()), "2026-07-28", 2026],
    ["a date by its preprocessor", z.preprocess((sent) => new Date(sent), z.date()).transform(Number), "1970", 0],
    ["a union with a type that JSON lacks", z.union([z.string(), z.date()]), "now", "now"],
    ["a JSON number", z.number(), 3, 3],
    ["a JSON boolean", z.boolean(), true, true],
    ["an empty required string", z.string(), "", ""],
    ["an empty string with a default", z.number().default(5), "", 5],
    ...["null", "007", "[1]", " x "].map((word) => [`the word ${word}`, z.string().optional(), word, word]),
  ])("%s", async (_, field, sent, value) => {
    expect(await withField(field).get({ n: sent })).toEqual({ n: value });
  });

  test.each([
    [z.number().int(), "seven", "argument 'n' must be an integer"],
    [z.number().int(), "9007199254740993", "argument 'n' must be an integer"],
    ...["", "0x10", "Infinity", "1,5", "1e999"].map((sent) => [z.number(), sent, "argument 'n' must be a number"]),
    [z.coerce.boolean(), "maybe", "argument 'n' must be true or false"],
    [z.enum(["dry", "warm"]), "icy", "argument 'n' must be one of: dry, warm"],
    [z.enum(["ab", "AB"]), "Ab", "argument 'n' must be one of: ab, AB"],
    [z.array(z.number()), "4, x", "argument 'n' must be a JSON array or a comma-separated list, each value a number"],
    [z.object({}), "[]", "argument 'n' must be a JSON object"],
    [z.number(), undefined, "argument 'n' is required and must be a number"],
    [z.number().min(3), "1", "argument 'n' is not valid (Too small: expected number to be >=3)"],
    [z.string(), 7, "argument 'n' is not valid (Invalid input: expected string, received number)"],
  ])("refusal %#", async (field, sent, clause) => {
    expect(await withField(field).fail({ n: sent })).toMatchObject({
      code: -32602,
      message: `Prompt 'echo': ${clause}.`,
    });
  });

  test("a refusal lists its issues as data", async () => {
    const schema = z.object({ a: z.string(), n: z.int(), list: z.array(z.int().min(1, "Too low.")) });
    expect((await echoing({ schema }).fail({ n: "x", list: "1,0" })).data.issues).toEqual([
      { code: "missing", argument: "a", path: ["a"], message: "Required" },
      { code: "invalid", argument: "n", path: ["n"], message: "Must be an integer" },
      { code: "invalid", argument: "list", path: ["list", 1], message: "Too low" },
    ]);
  });

  test("JSON inside an argument has a depth limit too", async () => {
    expect(await withField(z.array(z.unknown())).fail({ n: "[".repeat(9999) + "]".repeat(9999) })).toMatchObject({
      code: -32602,
    });
  });

  test("values survive the trip as strings", async () => {
    const schema = z.object({ s: z.string(), n: z.number(), b: z.boolean(), list: z.array(z.string()) });
    const prompt = echoing({ schema });
    const number = fc.double({ noNaN: true, noDefaultInfinity: true }).map((n) => n + 0);
    const values = fc.record({
      s: fc.string({ unit: "binary" }),
      n: number,
      b: fc.boolean(),
      list: fc.array(fc.string()),
    });
    const survives = async ({ s, n, b, list }) => {
      expect(await prompt.get({ s, n: String(n), b: String(b), list: JSON.stringify(list) })).toEqual({
        s,
        n,
        b,
        list,
      });
    };
    await fc.assert(fc.asyncProperty(values, survives), { seed: 1 });
  });
});

describe("the whole schema", () => {
  test("a default makes an argument optional, and needs no `arguments`", async () => {
    const prompt = echoing({ schema: z.object({ size: z.string().default("short").meta({ title: "Size" }) }) });
    expect(await prompt.listed()).toEqual([{ name: "size", title: "Size", required: false }]);
    expect(await prompt.get()).toEqual({ size: "short" });
  });

  test("a union of objects has the arguments of all its branches", async () => {
    const branches = [
      z.object({ kind: z.literal("file"), path: z.string() }),
      z.object({ kind: z.literal("pull"), number: z.int() }),
    ];
    const prompt = echoing({ schema: z.discriminatedUnion("kind", branches) });
    expect((await prompt.listed()).map(({ name, required }) => [name, required])).toEqual([
      ["kind", true],
      ["path", false],
      ["number", false],
    ]);
    expect(await prompt.get({ kind: "Pull", number: "7" })).toEqual({ kind: "pull", number: 7 });
    expect((await prompt.fail({ kind: "file" })).message).toContain("'path'");
  });

  test("undeclared names never reach the handler", async () => {
    expect(await echoing({ schema: z.looseObject({ a: z.string() }) }).get({ a: "1", b: "2" })).toEqual({ a: "1" });
    expect(await echoing({}).get(JSON.parse('{"b":"2","__proto__":"x"}'))).toEqual({});
  });

  test("an argument may be named like a member of Object", async () => {
    const inputs = [{ schema: z.object({ constructor: z.string().optional() }) }, { args: [{ name: "constructor" }] }];
    for (const input of inputs) {
      const client = connect(makeServer().prompt({ name: "p", ...input }, (args) => typeof args.constructor));
      expect(textOf(await client.getPrompt("p"))).toBe("undefined");
    }
  });

  test("refinements on the object, and async ones, run once", async () => {
    const isFree = vi.fn(async ({ from, to }) => from < to);
    const prompt = echoing({
      schema: z.object({ from: z.number(), to: z.number() }).refine(isFree, "from must come first"),
    });
    expect((await prompt.fail({ from: "2", to: "1" })).message).toContain("from must come first");
    expect(isFree).toHaveBeenCalledTimes(1);
  });

  test.each([
    ["a transform", (object) => object.transform((args) => args)],
    ["readonly", (object) => object.readonly()],
    ["a pipe", (object) => object.pipe(z.any())],
    ["lazy", (object) => z.lazy(() => object)],
    ["an intersection", (object) => object.and(z.object({}))],
    ["a union", (object) => z.union([object, z.object({ other: z.string() })])],
  ])("fields keep their fallback and preprocessor under %s", async (_, wrap) => {
    const id = z.preprocess((sent) => Number(sent.slice(1)), z.number());
    const object = z.object({ n: z.number().catch(3), id: id.nullable(), list: z.array(z.int().catch(0)) });
    const sent = { n: "many", id: "#12", list: "1,x" };
    expect(await echoing({ schema: wrap(object) }).get(sent)).toEqual({ n: 3, id: 12, list: [1, 0] });
  });

  const down = new Error("database down");
  const rejects = () => Promise.reject(down);
  const slowly = () => new Promise((resolve) => setTimeout(resolve, 5, true));
  const throws = () => {
    throw down;
  };
  const rejecting = z.string().refine(rejects);

  // Vitest fails the run for an unhandled rejection.
  test.each([
    ["one", { n: rejecting }],
    ["two on a value", { n: rejecting.refine(rejects) }],
    ["one after a slow one", { n: z.string().refine(slowly).superRefine(rejects) }],
    ["one before one that throws", { n: rejecting.refine(throws) }],
    ["one beside a transform that throws", { n: rejecting, m: z.string().transform(throws) }],
    ["two in a custom type", { n: z.custom(rejects).refine(rejects) }],
    ["two after a pipe", { n: z.string().pipe(rejecting.refine(rejects)).optional() }],
    ["one under catch", { n: rejecting.catch("fallback") }],
    ["one that throws, deep under catch", { n: z.array(z.string().superRefine(throws)).catch([]) }],
    ["a transform under catch", { n: z.string().transform(throws).catch("fallback") }],
    ["a custom type under catch", { n: z.custom(throws).catch("fallback") }],
    ["one in a union whose other branch fits", { n: z.union([z.string().refine(throws), z.string()]) }],
    ["two in a list in a union", { n: z.union([z.number(), z.array(z.lazy(() => rejecting.refine(rejects)))]) }],
  ])("refinements that reject are a masked error, not a crash: %s", async (_, shape) => {
    const server = makeServer().prompt({ name: "p", schema: z.object(shape) }, () => "");
    const args = Object.fromEntries(Object.keys(shape).map((name) => [name, "x"]));
    expect(await failureOf(connect(server).getPrompt("p", args))).toMatchObject({ code: -32603 });
    expect(server.logged.at(-1).err).toBe(down);
  });

  test("a schema with functions gives what Zod gives", async () => {
    let made = 0;
    const tree = z.object({
      name: z
        .string()
        .trim()
        .min(1)
        .refine(async (name) => name !== "root", "is taken"),
      get children() {
        return z.array(tree).optional();
      },
    });
    const shape = z.discriminatedUnion("kind", [
      z.strictObject({ kind: z.literal("a"), on: z.stringbool() }),
      z.object({ kind: z.literal("b"), pair: z.tuple([z.custom((n) => n > 0), z.email().transform((s) => s.length)]) }),
    ]);
    const schema = z.object({
      tree,
      shape,
      json: z.json().default([1]),
      url: z.url().prefault("http://a.b"),
      tags: z.record(z.string(), z.enum(["x"])).prefault({}),
    });
    const server = makeServer()
      .tool({ name: "t", schema }, (args) => args)
      .tool(
        {
          name: "count",
          schema: z.object({
            n: z
              .int()
              .default(() => ++made)
              .refine(Boolean),
          }),
        },
        (args) => args,
      );
    const client = connect(server);
    const name = fc.constantFrom(" a ", "b", "", "root");
    const values = fc.record({
      tree: fc.record({ name, children: fc.array(fc.record({ name }), { maxLength: 1 }) }),
      shape: fc.constantFrom(
        ...["yes", "?"].map((on) => ({ kind: "a", on })),
        ...[0, 1].map((n) => ({ kind: "b", pair: [n, "a@b.co"] })),
      ),
    });
    const agrees = async (sent) => {
      expect((await client.callTool("t", sent)).structuredContent).toEqual((await schema.safeParseAsync(sent)).data);
    };
    await fc.assert(fc.asyncProperty(values, agrees), { seed: 1 });
    const count = async () => (await client.callTool("count")).structuredContent.n;
    expect(await count()).toBeLessThan(await count());
  });
});

describe("other ways to declare arguments", () => {
  test.each([
    ["Valibot", { schema: toStandardJsonSchema(v.object({ n: v.number(), deep: v.optional(v.boolean(), true) })) }],
    ["ArkType", { schema: type({ n: "number", deep: "boolean = true" }) }],
    [
      "args",
      {
        args: [
          { name: "n", type: "number", required: true },
          { name: "deep", type: "boolean", default: true },
        ],
      },
    ],
  ])("%s", async (_, inputs) => {
    const prompt = echoing(inputs);
    expect(await prompt.listed()).toEqual([
      { name: "n", required: true },
      { name: "deep", required: false },
    ]);
    expect(await prompt.get({ n: "3" })).toEqual({ n: 3, deep: true });
    expect(await prompt.get({ n: "3", deep: "no" })).toEqual({ n: 3, deep: false });
    expect(await prompt.fail({ n: true })).toMatchObject({ code: -32602, message: expect.stringContaining("'n'") });
  });

  test("a handler that changes a default does not change the next call's", async () => {
    const args = [{ name: "tags", type: "array", default: [] }];
    const client = connect(makeServer().prompt({ name: "p", args }, ({ tags }) => `${tags.push("x")}`));
    await client.getPrompt("p");
    expect(textOf(await client.getPrompt("p"))).toBe("1");
  });

  test.each([
    [{ schema: v.object({}) }, "toStandardJsonSchema"],
    [{ schema: z.object({ day: z.date().optional() }) }, "Use z.coerce.date"],
    [{ schema: z.object({ a: z.array(z.object({ b: z.set(z.int()).nullable() })) }).readonly() }, "'a.b' is a set"],
    [{ schema: toStandardJsonSchema(v.object({ a: v.map(v.string(), v.string()) })) }, "'a' is a map"],
    [{ schema: z.object({ a: z.date().meta({ id: "Day" }) }) }, "'a' is a date"],
    [{ schema: type({ a: "Set" }) }, "'a' is a set"],
    [{ schema: z.object({ a: z3.string() }) }, "'a' is a Zod 3 schema"],
    [{ schema: z.object({ a: z.array(z.object({ b: z3.string() })) }) }, "'a.b' is a Zod 3 schema"],
    [{ schema: { type: "object", properties: { n: z.string() } } }, "put its fields in z.object"],
    [{ schema: { type: "object", properties: { a: { items: { pattern: "(" } } } } }, "Invalid regular expression"],
    [{ schema: { type: "object", patternProperties: { "[": {} } } }, "Invalid regular expression"],
    [{ schema: { type: "object", properties: { a: { $ref: "#/$defs/a" } } } }, "leads to nothing"],
    [{ args: [{ name: "a", requird: true }] }, "argument 'a'.*Did you mean 'required'"],
    [{ argsSchema: z.object({}) }, "Did you mean 'schema'"],
    [{ role: ["sre"] }, "Did you mean 'roles'"],
    [{ schema: z.string() }, "must describe an object"],
    [{ schema: { n: z.string() } }, "must describe an object"],
    [{ schema: z.object({}), args: [] }, "not both"],
    [{ args: [{ name: "a" }, { name: "a" }] }, "declared twice"],
    [{ args: [{ name: "a", type: "text" }] }, "type of 'a'"],
    [{ args: [{ name: "a", type: "number", default: "1" }] }, "default of 'a' must be a number"],
  ])("a faulty definition %# is refused at registration", (inputs, reason) => {
    expect(() => makeServer().prompt({ name: "p", ...inputs }, () => "")).toThrow(
      new RegExp(`^Prompt 'p': .*${reason}`),
    );
  });
});

describe("a form has only what the client's revision has", () => {
  const schema = z.object({
    tags: z.array(z.enum(["a", "b"])),
    n: z.number().default(2),
    on: z.boolean().default(true),
  });
  const on = { type: "boolean", default: true };
  const asText = { type: "string", description: expect.stringContaining("one of: a, b") };
  const multiSelect = { type: "array", items: { type: "string", enum: ["a", "b"] } };

  test.each([
    ["2025-06-18", { tags: asText, n: { type: "number" }, on }, "a, b"],
    ["2025-11-25", { tags: multiSelect, n: { type: "number", default: 2 }, on }, ["a", "b"]],
  ])("%s", async (protocolVersion, properties, tags) => {
    const server = makeServer().tool({ name: "t" }, (_, ctx) => ctx.elicit("k", { message: "?", schema }));
    const received = [];
    const connection = server.connect((message) => void received.push(JSON.parse(message)));
    const exchange = (message) => {
      connection.receive(JSON.stringify(message));
      return vi.waitUntil(() => received.shift(), { interval: 1 });
    };
    const clientInfo = { name: "test", version: "1" };
    await exchange(rpc("initialize", { protocolVersion, clientInfo, capabilities: { elicitation: {} } }));
    const { id, params } = await exchange(rpc("tools/call", { name: "t" }));
    expect(params.requestedSchema.properties).toEqual(properties);
    const { result } = await exchange({ jsonrpc: "2.0", id, result: { action: "accept", content: { tags } } });
    expect(result.structuredContent.content).toEqual({ tags: ["a", "b"], n: 2, on: true });
  });
});
