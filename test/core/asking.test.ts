import { setTimeout as sleep } from "node:timers/promises";
import { error, token, user } from "cuecard";
import { connect } from "cuecard/testing";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { CLIENTS, connectOfficial } from "../support/clients.js";
import { eventually } from "../support/eventually.js";
import { failureOf, gate, makeServer, textOf } from "../support/server.js";
import { modernMeta, rpc } from "../support/wire.js";

const accept = (content) => ({ action: "accept", content });
const askWord = (ctx, key) => ctx.elicit(key, { message: key, schema: z.object({ word: z.string() }) });

/** Sends one round at a time, as the given user. */
function byRounds(server, userId = "ada") {
  return (params, method = "tools/call") =>
    new Promise((resolve) => {
      const request = rpc(method, { name: "t", ...params, _meta: modernMeta({ elicitation: {} }) });
      server.connect((message) => resolve(JSON.parse(message)), { as: { userId } }).receive(JSON.stringify(request));
    });
}

const answering = ({ result }, word = "yes") => ({
  requestState: result.requestState,
  inputResponses: Object.fromEntries(Object.keys(result.inputRequests).map((key) => [key, accept({ word })])),
});

describe.each([CLIENTS[0], CLIENTS[2]])("with $name", (kind) => {
  async function run(handler, answer, server = makeServer()) {
    const { url } = await server.tool({ name: "t" }, (_, ctx) => handler(ctx)).listen(0);
    const client = await connectOfficial(kind, url, {
      capabilities: { elicitation: {} },
      answers: { "elicitation/create": answer },
    });
    return textOf(await client.callTool({ name: "t" }));
  }
  const echoKey = ({ message }) => accept({ word: message });

  test.each(["decline", "cancel"])("the handler hears %s", async (action) => {
    expect(
      await run(
        async (ctx) => (await askWord(ctx, "a")).action,
        () => ({ action }),
      ),
    ).toBe(action);
  });

  test("a catch cannot swallow a question, and middleware still cleans up", async () => {
    let open = 0;
    const server = makeServer().use(
      "tools/call",
      (_, next) =>
        ++open &&
        next()
          .catch(() => ({ content: [] }))
          .finally(() => open--),
    );
    const handler = (ctx) =>
      askWord(ctx, "a").then(
        ({ content }) => content.word,
        () => "swallowed",
      );
    expect(await run(handler, echoKey, server)).toBe("a");
    expect(open).toBe(0);
  });

  test("questions asked together share a round, which waits for a memo", async () => {
    const compute = vi.fn(() => sleep(30, { at: 1 }));
    const handler = vi.fn(async (ctx) => {
      const [a, memo, b] = await Promise.all([askWord(ctx, "a"), ctx.memo("slow", compute), askWord(ctx, "b")]);
      return `${a.content.word} ${memo.at} ${b.content.word}`;
    });
    expect(await run(handler, echoKey)).toBe("a 1 b");
    expect([handler.mock.calls.length, compute.mock.calls.length]).toEqual([2, 1]);
  });

  test("an answer that comes too late, or does not fit, fails the call", async () => {
    const ask = (ctx) => askWord(ctx, "a");
    const late = run(ask, () => sleep(300, accept({ word: "x" })), makeServer({ limits: { askMs: 50 } }));
    expect(await failureOf(late)).toMatchObject({ code: 408, message: expect.stringContaining("limits.askMs") });
    expect(await failureOf(run(ask, () => accept({})))).toMatchObject({
      code: -32602,
      message: expect.stringContaining("'word' is required"),
    });
  });

  test("a handler can do without a capability", async () => {
    const handler = (ctx) => ctx.sample("s", { messages: user("?"), maxTokens: 1 }).catch(({ code }) => `${code}`);
    expect(await run(handler, echoKey)).toBe("-32021");
  });
});

test("rich fields become text in the form, and are decoded again", async () => {
  const schema = z.object({
    ids: z.array(z.int()),
    tags: z.array(z.enum(["a", "b"])),
    level: z.literal([1, 2]),
    mail: z.email().optional(),
  });
  const server = makeServer().tool(
    { name: "t" },
    async (_, ctx) => (await ctx.elicit("k", { message: "?", schema })).content,
  );
  const onElicit = vi.fn(() => accept({ ids: "4, 9", tags: ["b"], level: "2" }));
  expect((await connect(server, { onElicit }).callTool("t")).structuredContent).toEqual({
    ids: [4, 9],
    tags: ["b"],
    level: 2,
  });
  expect(onElicit.mock.calls[0][0].requestedSchema.properties).toEqual({
    ids: { type: "string", description: "Enter a JSON array or a comma-separated list, each value an integer." },
    tags: { type: "array", items: { type: "string", enum: ["a", "b"] } },
    level: { type: "string", enum: ["1", "2"] },
    mail: { type: "string", format: "email" },
  });
});

test("composed prompts that use the same key each get their own answer", async () => {
  const server = makeServer()
    .prompt({ name: "inner", args: [{ name: "of" }] }, async (_, ctx) => (await askWord(ctx, "k")).content.word)
    .prompt({ name: "outer" }, (_, ctx) => Promise.all(["a", "b"].map((of) => ctx.prompt("inner", { of }))));
  const words = ["one", "two"];
  const { messages } = await connect(server, { onElicit: () => accept({ word: words.shift() }) }).getPrompt("outer");
  expect(messages.map(({ content }) => content.text)).toEqual(["one", "two"]);
});

test("a handler that first asks after a wait is heard, and a use after its answer changes nothing", async () => {
  const late = vi.fn();
  const { opened, open } = gate();
  const server = makeServer().tool({ name: "roots" }, async (_, ctx) => {
    await new Promise(setImmediate);
    return (await ctx.listRoots())[0].uri;
  });
  server.tool({ name: "stray" }, async (_, ctx) => void setImmediate(() => open(ctx.onCommit(late))));
  const client = connect(server, { roots: [{ uri: "file:///a" }] });
  await client.callTool("stray");
  await opened;
  expect(textOf(await client.callTool("roots"))).toBe("file:///a");
  expect(late).not.toHaveBeenCalled();
});

test("one key cannot carry a yes over to another question", async () => {
  const server = makeServer().tool({ name: "t" }, async (_, ctx) => {
    for (const name of ["test", "production"])
      await ctx.elicit("confirm", { message: `Drop ${name}?`, schema: z.object({}) });
  });
  expect((await failureOf(connect(server, { onElicit: () => accept({}) }).callTool("t"))).code).toBe(-32603);
  expect(server.logged[0].err.message).toBe("The key 'confirm' names two different questions in one call");
});

test("onCommit does not act for a call that fails", async () => {
  const act = vi.fn();
  const server = makeServer()
    .tool({ name: "refuses" }, (_, ctx) => ctx.onCommit(act) ?? error("No"))
    .tool({ name: "throws" }, (_, ctx) => ctx.onCommit(act) ?? Promise.reject(new Error("No")));
  await Promise.allSettled(["refuses", "throws"].map((name) => connect(server).callTool(name)));
  expect(act).not.toHaveBeenCalled();
});

test("onCommit does not act for an attempt that failed, even if the call survives it", async () => {
  const acted = [];
  let attempts = 0;
  const server = makeServer()
    .use("tools/call", (_, next) => next().catch(next))
    .prompt({ name: "fails" }, (_, ctx) => ctx.onCommit(() => acted.push("composed")) ?? error("No"))
    .tool({ name: "t" }, async (_, ctx) => {
      const attempt = ++attempts;
      const composed = ctx.prompt("fails").catch(() => {});
      ctx.onCommit(() => acted.push(attempt));
      await composed;
      if (attempt === 1) throw new Error("Try again");
    });
  await connect(server).callTool("t");
  expect(acted).toEqual([2]);
});

test("a bad answer to a question that is not yet awaited is no unhandled rejection", async () => {
  const server = makeServer().tool({ name: "t" }, async (_, ctx) => {
    for (const answer of [askWord(ctx, "a"), askWord(ctx, "b")]) await answer;
  });
  expect(Object.keys((await byRounds(server)({ inputResponses: { b: 1 } })).result.inputRequests)).toEqual(["a"]);
});

test("a round that ends in a question disposes its services", async () => {
  const [Lock, dispose] = [token("lock"), vi.fn()];
  const server = makeServer().provide(Lock, () => "held", { lifetime: "request", dispose });
  await byRounds(server.tool({ name: "t" }, (_, ctx) => ctx.resolve(Lock).then(() => askWord(ctx, "a"))))({});
  expect(dispose).toHaveBeenCalledOnce();
});

describe("requestState", () => {
  function start(options?) {
    const effects = [];
    const handler = async ({ list }, ctx) => {
      list?.reverse();
      await ctx.memo("pin", () => "the-secret-pin");
      await askWord(ctx, "first");
      await ctx.once("reserve", () => effects.push("reserved"));
      const { content } = await askWord(ctx, "second");
      ctx.onCommit(() => sleep(20).then(() => effects.push("charged")));
      return content.word;
    };
    const definition = {
      name: "t",
      args: [
        { name: "list", type: "array" },
        { name: "n", type: "number" },
      ],
    };
    const server = makeServer(options).tool(definition, handler).prompt(definition, handler);
    return { server, effects, send: byRounds(server) };
  }

  test("cannot be read or altered", async () => {
    const { send } = start();
    const retry = answering(await send({}));
    const state = retry.requestState;
    expect(state + Buffer.from(state, "base64url").toString("latin1")).not.toMatch(/secret|first|local:ada/);
    const altered = [...state].map((char, at) => state.slice(0, at) + (char === "A" ? "B" : "A") + state.slice(at + 1));
    for (const requestState of [...altered, state.slice(0, -1), `${state}A`, `${state}=`, ""]) {
      expect((await send({ ...retry, requestState })).error.code).toBe(-32602);
    }
  });

  test("holds only for its caller, method and arguments, in any order", async () => {
    const { server, send } = start();
    const retry = {
      arguments: { n: 1, list: [1, 2] },
      ...answering(await send({ arguments: { list: [1, 2], n: 1 } })),
    };
    const misuses = [
      byRounds(server, "grace")(retry),
      send(retry, "prompts/get"),
      send({ ...retry, arguments: { n: 2, list: [1, 2] } }),
    ];
    for (const { error } of await Promise.all(misuses)) expect(error.code).toBe(-32602);
    expect((await send(retry)).result.inputRequests).toHaveProperty("second");
  });

  test("opens on a server that has its secret, old or new", async () => {
    const retry = answering(await start({ secret: "old" }).send({}));
    expect((await start({ secret: ["new", "old"] }).send(retry)).result.resultType).toBe("input_required");
    expect((await start({ secret: "new" }).send(retry)).error.code).toBe(-32602);
  });

  test("a round that is sent again repeats no effect, and the final one gets the stored answer", async () => {
    const { send, effects } = start();
    const middle = answering(await send({}));
    const [second] = await Promise.all([send(middle), send(middle)]);
    const finals = await Promise.all(
      [answering(second), answering(second), answering(second, "changed")].map((retry) => send(retry)),
    );
    expect(finals.map(({ result }) => textOf(result))).toEqual(Array(3).fill(textOf(finals[0].result)));
    expect(effects).toEqual(["reserved", "charged"]);
  });

  test("large results of other calls do not make it forget an effect", async () => {
    const { server, send, effects } = start();
    server.tool({ name: "large" }, (_, ctx) => askWord(ctx, "a").then(() => "x".repeat(4 * 2 ** 20)));
    const final = answering(await send(answering(await send({}))));
    await send(final);
    for (let count = 0; count < 8; count++) await send({ name: "large", ...answering(await send({ name: "large" })) });
    await send(final);
    expect(effects).toEqual(["reserved", "charged"]);
  });

  test("an answer cannot be changed in a later round", async () => {
    const server = makeServer().tool(
      { name: "t" },
      async (_, ctx) => (await askWord(ctx, "a")).content.word + (await askWord(ctx, "b")).content.word,
    );
    const send = byRounds(server);
    const last = answering(await send(answering(await send({}), "1")), "2");
    last.inputResponses.a = accept({ word: "changed" });
    expect(textOf((await send(last)).result)).toBe("12");
  });
});

describe("a caller who has lost a role gets no stored round", () => {
  const inRole = (server, role, params) =>
    new Promise((resolve) => {
      const request = rpc("tools/call", { ...params, _meta: modernMeta({ elicitation: {} }) });
      const as = { userId: "ada", roles: [role] };
      server
        .connect((message) => resolve(JSON.stringify(JSON.parse(message))), { as })
        .receive(JSON.stringify(request));
    });
  const asks = async (_, ctx) => (await askWord(ctx, "a")) && "classified";

  test.each([
    [{ name: "t" }, "Unknown tool"],
    [{ name: "get_prompt", arguments: { name: "p" } }, "Unknown prompt"],
    [{ name: "relay" }, "Your access has changed"],
    [{ name: "remembers" }, "Your access has changed"],
  ])("of %j", async (params, reason) => {
    const server = makeServer({ promptsAsTools: "search" })
      .tool({ name: "t", roles: ["sre"] }, asks)
      .prompt({ name: "p", roles: ["sre"] }, asks)
      .prompt({ name: "plain", roles: ["sre"] }, () => "classified")
      .tool({ name: "relay" }, async (_, ctx) => (await askWord(ctx, "a")) && textOf(await ctx.prompt("plain")))
      .tool({ name: "remembers" }, async (_, ctx) => {
        const kept = await ctx.memo("kept", () => ctx.prompt("plain"));
        return (await askWord(ctx, "a")) && textOf(kept);
      });
    const final = { ...params, ...answering(JSON.parse(await inRole(server, "sre", params))) };
    expect(await inRole(server, "sre", final)).toContain("classified");
    expect(await inRole(server, "dev", final)).toMatch(new RegExp(`^(?!.*classified).*${reason}`));
  });
});

test("an effect is not repeated once others' subscriptions have filled the store", async () => {
  let effects = 0;
  const server = makeServer().tool({ name: "t" }, async (_, ctx) => {
    await askWord(ctx, "a");
    return `${await ctx.once("effect", () => ++effects)}`;
  });
  const send = byRounds(server);
  const final = answering(await send({}));
  expect(textOf((await send(final)).result)).toBe("1");
  for (let session = 0; session < 70_000; session++) {
    await server.connect(() => {}).receive(JSON.stringify(rpc("resources/subscribe", { uri: "x".repeat(300) })));
  }
  expect((await send(final)).error.message).toContain("not run again");
  expect(effects).toBe(1);
});

describe("a question holds only what the client's revision and capabilities allow", () => {
  async function sent(protocolVersion, capabilities, ask) {
    const heard = [];
    const server = makeServer().tool({ name: "t" }, (_, ctx) => ask(ctx));
    const connection = server.connect((message) => heard.push(JSON.parse(message)));
    await connection.receive(JSON.stringify(rpc("initialize", { protocolVersion, capabilities })));
    void connection.receive(JSON.stringify(rpc("tools/call", { name: "t" }, 2)));
    await eventually(() => expect(heard.length).toBeGreaterThan(1));
    connection.close();
    return heard.find(({ id }) => id !== 1 && id !== undefined);
  }
  const choices = { type: "array", items: { type: "string", enum: ["a", "b"] } };

  test.each([z.object({ tags: z.array(z.enum(["a", "b"])) }), { type: "object", properties: { tags: choices } }])(
    "a multi-select becomes text before 2025-11-25: %#",
    async (schema) => {
      const typeIn = async (version) =>
        (await sent(version, { elicitation: {} }, (ctx) => ctx.elicit("a", { message: "?", schema }))).params
          .requestedSchema.properties.tags.type;
      expect([await typeIn("2025-11-25"), await typeIn("2025-06-18")]).toEqual(["array", "string"]);
    },
  );

  test.each([
    [{ toolChoice: { mode: "none" } }, "tools"],
    [{ tools: [] }, "tools"],
    [{ includeContext: "thisServer" }, "context"],
  ])("%j needs sampling.%s", async (params, capability) => {
    const ask = (ctx) => ctx.sample("a", { messages: user("?"), maxTokens: 1, ...params });
    expect((await sent("2025-11-25", { sampling: {} }, ask)).error.code).toBe(-32021);
    expect((await sent("2025-11-25", { sampling: { [capability]: {} } }, ask)).params).toMatchObject(params);
  });
});

describe("askMissing", () => {
  const schema = z.object({
    repo: z.string(),
    n: z.int().describe("How many"),
    tone: z.enum(["dry", "warm"]),
    note: z.string().optional(),
  });
  const clientWith = (onElicit) =>
    connect(
      makeServer({ askMissing: true }).prompt({ name: "p", schema }, (args) => JSON.stringify(args)),
      { onElicit },
    );

  test("asks for just the missing and invalid arguments, until they are right", async () => {
    const onElicit = vi
      .fn()
      .mockReturnValueOnce(accept({ n: 2, tone: "icy" }))
      .mockReturnValue(accept({ tone: "dry", repo: "other" }));
    expect(JSON.parse(textOf(await clientWith(onElicit).getPrompt("p", { repo: "core", n: "many" })))).toEqual({
      repo: "core",
      n: 2,
      tone: "dry",
    });
    expect(onElicit.mock.calls.map(([{ requestedSchema }]) => requestedSchema.required)).toEqual([
      ["n", "tone"],
      ["tone"],
    ]);
    expect(onElicit.mock.calls[0][0].requestedSchema.properties.n).toMatchObject({
      type: "integer",
      description: "How many",
    });
  });

  test.each([undefined, () => ({ action: "decline" }), () => accept({})])(
    "falls back to the plain error %#",
    async (onElicit) => {
      expect(await failureOf(clientWith(onElicit).getPrompt("p"))).toMatchObject({
        code: -32602,
        message: expect.stringContaining("'repo' is required"),
      });
    },
  );
});
