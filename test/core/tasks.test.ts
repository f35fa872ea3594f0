import {
  createApplicationInputHandler,
  createTaskSessionFromClient,
  resultFromTaskOutcome,
} from "@modelcontextprotocol/ext-tasks/client";
import { error, token } from "cuecard";
import { connect } from "cuecard/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { CLIENTS, connectOfficial } from "../support/clients.js";
import { eventually } from "../support/eventually.js";
import { failureOf, gate, makeServer, textOf } from "../support/server.js";
import { getTask, postWithTasks, startTask, TASK_CAPABILITIES, taskBecomes } from "../support/tasks.js";
import { MODERN, modern, post } from "../support/wire.js";

const ask = async (ctx, key) =>
  (await ctx.elicit(key, { message: `${key}?`, schema: z.object({ answer: z.string() }) })).content.answer;
const accept = (answer) => ({ action: "accept", content: { answer } });
const untilAborted = ({ signal }) =>
  new Promise((resolve) => signal.addEventListener("abort", () => resolve("stopped")));

/** Starts a task, and gives the ways to reach it. */
async function begin(server, name, as?, args?) {
  const client = connect(server, { as, tasks: true, onElicit: () => accept("unused") });
  const { taskId } = await client.request("tools/call", { name, arguments: args });
  const get = () => client.request("tasks/get", { taskId });
  return {
    taskId,
    client,
    get,
    becomes: (expected) => taskBecomes(get, expected),
    update: (inputResponses) => client.request("tasks/update", { taskId, inputResponses }),
    cancel: () => client.request("tasks/cancel", { taskId }),
  };
}

test("the extension's official client follows a task that asks", async () => {
  const server = makeServer().tool(
    { name: "greet", task: "required" },
    async (_, ctx) => `Hi ${await ask(ctx, "name")}`,
  );
  const { url } = await server.listen(0);
  const session = createTaskSessionFromClient(await connectOfficial(CLIENTS[0], url), {
    endpointId: "test",
    v2RequestFraming: {
      protocolVersion: MODERN,
      clientInfo: { name: "a", version: "1" },
      clientCapabilities: TASK_CAPABILITIES,
    },
    async rawDispatch({ method, params }) {
      const { result, error } = await postWithTasks(url, method, params);
      return error ? { kind: "error", error } : { kind: "result", result };
    },
    onInputRequest: createApplicationInputHandler({ elicitation: () => accept("Ada") }),
  });
  onTestFinished(() => session.close());

  const execution = await session.callTool("greet", {});
  expect(execution.kind).toBe("task");
  expect(textOf(resultFromTaskOutcome((await execution.settle()).outcome))).toBe("Hi Ada");
});

test("a task outlives its request, and keeps its context, its services and its progress", async () => {
  const { opened, open } = gate();
  const Connection = token("Connection");
  const dispose = vi.fn();
  const server = makeServer().provide(Connection, () => "db", { lifetime: "request", dispose });
  server.tool({ name: "index", task: true }, async (_, ctx) => {
    const connection = await ctx.resolve(Connection);
    ctx.progress(1, 4, "Reading");
    await opened;
    ctx.log("error", "Nobody hears this");
    return [connection, ctx.req.header("mcp-name"), ctx.signal.aborted].join();
  });
  const { url } = await server.listen(0);
  const taskId = await startTask(url, "index");

  const get = () => getTask(url, taskId);
  await taskBecomes(get, { status: "working", statusMessage: "Reading (1 of 4)" });
  expect(dispose).not.toHaveBeenCalled();
  open();
  const done = await taskBecomes(get, { status: "completed", result: { content: [{ text: "db,index,false" }] } });
  expect(done.statusMessage).toBeUndefined();
  expect(dispose).toHaveBeenCalledOnce();
});

test.each(CLIENTS)("$name has no tasks, and gets the ordinary result unless a task is required", async (kind) => {
  const server = makeServer()
    .tool({ name: "may", task: true }, () => "done")
    .tool({ name: "must", task: "required" }, () => "done");
  const client = await connectOfficial(kind, (await server.listen(0)).url);
  expect(textOf(await client.callTool({ name: "may" }))).toBe("done");
  await expect(client.callTool({ name: "must" })).rejects.toThrow("needs a client that can follow tasks");
});

test("only a server with such a tool has the extension", async () => {
  const server = makeServer().tool({ name: "plain" }, () => "done");
  const client = connect(server, { tasks: true });
  expect((await client.request("server/discover")).capabilities.extensions).toBeUndefined();
  expect(await failureOf(client.request("tasks/get", { taskId: "a" }))).toMatchObject({ code: -32601 });

  server.tool({ name: "late", task: true }, () => "done");
  expect(await client.callTool("late")).toEqual(await client.callTool("plain"));
  expect(() => server.tool({ name: "odd", task: "optional" }, () => "")).toThrow(
    'task must be true, false or "required"',
  );
});

test("a client that listens for tasks must have the extension", async () => {
  const { url } = await makeServer()
    .tool({ name: "a", task: true }, () => "")
    .listen(0);
  const { error } = await post(url, ...modern("subscriptions/listen", { notifications: { taskIds: ["a"] } }));
  expect(error.code).toBe(-32021);
});

test("questions are answered one by one, and effects happen once", async () => {
  const effects = [];
  const server = makeServer().tool({ name: "order", task: true }, async (_, ctx) => {
    await ctx.once("reserve", () => effects.push("reserved"));
    const [size, colour] = await Promise.all([ask(ctx, "size"), ask(ctx, "colour")]);
    ctx.onCommit(() => effects.push("ordered"));
    return `${size} ${colour} ${await ask(ctx, "shape")}`;
  });
  const task = await begin(server, "order");
  await task.becomes({ status: "input_required", inputRequests: { size: { method: "elicitation/create" } } });

  await task.update({ size: accept("large"), shape: accept("too early") });
  await task.update({ size: accept("too late") });
  expect(Object.keys((await task.get()).inputRequests)).toEqual(["colour"]);
  await task.update({ colour: accept("red") });
  await task.becomes({ inputRequests: { shape: {} } });
  expect(effects).toEqual(["reserved"]);
  await task.update({ shape: accept("box") });
  await task.becomes({ status: "completed", result: { content: [{ text: "large red box" }] } });
  expect(effects).toEqual(["reserved", "ordered"]);
});

test("middleware and the check of arguments come before the task, and middleware gets the real result", async () => {
  const server = makeServer({ logCalls: true });
  server.tool({ name: "export", task: true, schema: z.object({ year: z.int() }) }, (_, ctx) => ask(ctx, "format"));
  server.use("tools/call", async ({ params, ctx }, next) => {
    if (params.arguments.year === 1999) return error("Too old.");
    const reason = await ask(ctx, "reason");
    return { content: [{ type: "text", text: `${textOf(await next())} for ${reason}` }] };
  });
  const client = connect(server, { tasks: true, onElicit: ({ message }) => accept(message.toUpperCase()) });
  const call = (year) => client.request("tools/call", { name: "export", arguments: { year } });

  expect(textOf(await call(1999))).toBe("Too old.");
  expect(textOf(await call("soon"))).toContain("Tool 'export'");
  server.logged.length = 0;
  expect(textOf(await client.callTool("export", { year: 2020 }))).toBe("FORMAT? for REASON?");
  const calls = server.logged.filter(({ method }) => method === "tools/call");
  expect(calls.map(({ outcome }) => outcome)).toEqual(["input_required", "ok"]);
});

test("a task ends as its call would have", async () => {
  const server = makeServer();
  server.tool({ name: "refuses", task: true }, () => error("No."));
  server.tool({ name: "throws", task: true }, () => Promise.reject(new Error("hunter2")));
  server.tool({ name: "no JSON", task: true }, () => ({ content: [], _meta: { size: 1n } }));

  await (await begin(server, "refuses")).becomes({ status: "completed", result: { isError: true } });
  for (const name of ["throws", "no JSON"]) {
    const failed = await (await begin(server, name)).becomes({ status: "failed", error: { code: -32603 } });
    expect(JSON.stringify(failed)).not.toContain("hunter2");
    expect(server.logged.at(-1).errorId).toBe(failed.error.data.errorId);
  }
});

test("only tasks/cancel cancels a task", async () => {
  const committed = vi.fn();
  let signal;
  const server = makeServer().tool({ name: "wait", task: true }, (_, ctx) => {
    signal = ctx.signal;
    ctx.onCommit(committed);
    return untilAborted(ctx);
  });
  const sent = [];
  const connection = server.connect((message) => sent.push(JSON.parse(message)));
  const send = (message) => connection.receive(JSON.stringify(message));
  const _meta = { "io.modelcontextprotocol/clientCapabilities": TASK_CAPABILITIES };
  await send(modern("tools/call", { name: "wait", _meta })[0]);
  const { taskId } = sent[0].result;

  await send({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } });
  await eventually(() => expect(signal.aborted).toBe(false));
  await send(modern("tasks/cancel", { taskId, _meta })[0]);
  await send(modern("tasks/get", { taskId, _meta })[0]);
  expect(sent).toHaveLength(3);
  expect(sent[2].result.status).toBe("cancelled");
  expect(signal.aborted).toBe(true);
  expect(committed).not.toHaveBeenCalled();
});

test("a task is its caller's, while they pass the rules that it passed", async () => {
  const server = makeServer().tool({ name: "pay", task: true, roles: ["hr"] }, (_, ctx) => ask(ctx, "amount"));
  const { taskId, becomes, cancel } = await begin(server, "pay", { userId: "ada", roles: ["hr"] });
  await becomes({ status: "input_required" });

  for (const method of ["tasks/get", "tasks/update", "tasks/cancel"]) {
    const attempt = (as) =>
      failureOf(
        connect(server, { as, tasks: true }).request(method, { taskId, inputResponses: { amount: accept("1") } }),
      );
    expect((await attempt({ userId: "bob", roles: ["hr"] })).message).toContain("Unknown task");
    expect((await attempt(undefined)).message).toContain("Unknown task");
    expect((await attempt({ userId: "ada" })).message).toContain("Your access has changed");
  }
  await becomes({ status: "input_required" });
  await cancel();
});

test("a task has a time limit, and later expires", async () => {
  const server = makeServer().tool({ name: "wait", task: true }, (_, ctx) => untilAborted(ctx));
  server.tool({ name: "ask", task: true }, (_, ctx) => ask(ctx, "why"));
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [waits, asks] = [await begin(server, "wait"), await begin(server, "ask")];
  const passMinutes = (minutes) => vi.advanceTimersByTimeAsync(minutes * 60_000);

  await passMinutes(59);
  expect(await asks.get()).toMatchObject({ status: "failed", statusMessage: expect.stringContaining("limits.askMs") });
  expect(await waits.get()).toMatchObject({ status: "working", ttlMs: 120 * 60_000 });
  await passMinutes(60);
  expect((await waits.get()).error).toMatchObject({ code: 408, message: expect.stringContaining("limits.taskMs") });
  await passMinutes(2);
  expect(await failureOf(waits.get())).toMatchObject({ code: -32602 });
});

test("tasks count as calls under way", async () => {
  const server = makeServer({ limits: { calls: 4 } }).tool({ name: "wait", task: true }, (_, ctx) => untilAborted(ctx));
  const ada = { userId: "ada" };
  const tasks = [await begin(server, "wait", ada), await begin(server, "wait", ada)];
  expect((await failureOf(begin(server, "wait", ada))).message).toContain("limits.calls");
  await tasks[0].cancel();
  tasks.push(await begin(server, "wait", ada));
  for (const task of tasks) await task.cancel();
});

test("results are under the memory budget, and the oldest give way", async () => {
  const server = makeServer({ limits: { heldBytes: 250_000 } }).tool({ name: "large", task: true }, () =>
    "x".repeat(100_000),
  );
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const finish = async () => {
    const task = await begin(server, "large");
    await new Promise((resolve) => setImmediate(resolve));
    return task;
  };

  const first = await finish();
  expect((await (await finish()).get()).statusMessage).toContain("limits.heldBytes");
  expect((await first.get()).status).toBe("completed");
  vi.setSystemTime(Date.now() + 1000);
  expect((await (await finish()).get()).status).toBe("completed");
  expect((await failureOf(first.get())).message).toContain("limits.heldBytes");
});

test("others' finished tasks do not keep a caller's large message out", async () => {
  const server = makeServer({ limits: { heldBytes: 1_000_000 } });
  server.tool({ name: "make", task: true, schema: z.object({ size: z.int() }) }, ({ size }) => "x".repeat(size));
  server.tool({ name: "take" }, () => "taken");
  const as = (userId) => connect(server, { as: { userId }, tasks: true });
  await as("ada").callTool("make", { size: 1 });
  for (const user of "bcdefgh") await as(user).callTool("make", { size: 100_000 });

  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 1000 });
  onTestFinished(() => void vi.useRealTimers());
  expect(textOf(await as("ada").callTool("take", { text: "x".repeat(100_000) }))).toBe("taken");
});

test("close() lets a task finish", async () => {
  const { opened, open } = gate();
  const committed = vi.fn();
  const server = makeServer().tool({ name: "wait", task: true }, (_, ctx) =>
    opened.then(() => ctx.onCommit(committed)),
  );
  await begin(server, "wait");
  const closed = server.close();
  setImmediate(open);
  await closed;
  expect(committed).toHaveBeenCalledOnce();
});
