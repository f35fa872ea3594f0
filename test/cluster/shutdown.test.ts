import { once } from "node:events";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { eventually } from "../support/eventually.js";
import { gate, makeServer, textOf } from "../support/server.js";
import { begin, initialize, modern, openStream, post, responseOf, rpc, send } from "../support/wire.js";
import { accept, ERAS, HANDSHAKE_ERA, MODERN_ERA, needs, ownRedis, replicaProcess } from "./support.js";

const work = (ms) => ({ name: "work", arguments: { tag: "slow", ms } });
const printed = ({ lines }, line) => eventually(() => expect(lines).toContain(line));
const stopsAccepting = ({ url }) =>
  eventually(() => expect(send(url, "OPTIONS", { connection: "close" })).rejects.toThrow(/ECONNREFUSED/));

describe.skipIf(process.platform === "win32")("SIGTERM", () => {
  test.for(ERAS)("finishes a $era client's call, ends its stream, disposes, and exits", async (era) => {
    const replica = await replicaProcess();
    const client = await era.begin(replica.url);
    await client.call(replica.url, "tools/call", { name: "query" });
    const stream = await client.listen(replica.url);
    const slow = client.call(replica.url, "tools/call", work(1000));
    await printed(replica, "began slow");

    replica.signal("SIGTERM");
    await stream.ended;
    expect(stream.messages.map(({ result }) => result.resultType)).toEqual(era === MODERN_ERA ? ["complete"] : []);
    await stopsAccepting(replica);
    expect(textOf((await slow).result)).toBe("slow");
    expect(await replica.exited).toBe(0);
    expect(replica.lines.slice(1)).toEqual(["began slow", "disposed"]);
  });

  test("a request whose body is still arriving is answered", async () => {
    const replica = await replicaProcess();
    const [body, headers] = modern("prompts/get", { name: "review", arguments: { language: "go" } });
    const request = begin(replica.url, "POST", { ...headers, expect: "100-continue" });
    await once(request, "continue");
    replica.signal("SIGTERM");
    await stopsAccepting(replica);
    await sleep(500);
    expect(textOf((await responseOf(request.end(JSON.stringify(body)))).result)).toBe("Review this go.");
    expect(await replica.exited).toBe(0);
  });

  test("a large answer that its client is slow to take arrives whole", async () => {
    const replica = await replicaProcess();
    const [body, headers] = modern("tools/call", { name: "large" });
    const [response] = await once(begin(replica.url, "POST", headers).end(JSON.stringify(body)), "response");
    replica.signal("SIGTERM");
    await stopsAccepting(replica);
    await sleep(1500);
    expect(textOf((await json(response)).result)).toHaveLength(2 ** 25);
    expect(await replica.exited).toBe(0);
  });

  test.for(ERAS)("a $era call that outlasts the limit is aborted, and its client is told", async (era) => {
    const replica = await replicaProcess({ SHUTDOWN_MS: 100 });
    const slow = (await era.begin(replica.url)).call(replica.url, "tools/call", work(60_000));
    await printed(replica, "began slow");
    expect(await replica.stop("SIGTERM")).toBe(0);
    expect(await slow).toMatchObject({
      status: 503,
      error: { message: expect.stringContaining("limits.shutdownMs") },
    });
    expect(replica.lines).toContain("aborted slow");
  });

  test("a second one ends the process at once", async () => {
    const replica = await replicaProcess({ SHUTDOWN_MS: 60_000 });
    const slow = post(replica.url, ...modern("tools/call", work(60_000))).catch(() => "cut off");
    await printed(replica, "began slow");
    replica.signal("SIGTERM");
    await stopsAccepting(replica);
    expect(await replica.stop("SIGTERM")).toBe("SIGTERM");
    expect(await slow).toBe("cut off");
  });

  test("a call that waits for an answer gets it through another replica", needs("redis-server"), async () => {
    const env = { REDIS_URL: (await ownRedis()).url };
    const [leaving, staying] = await Promise.all([replicaProcess(env), replicaProcess(env)]);
    const { session, call } = await HANDSHAKE_ERA.begin(leaving.url);
    await call(leaving.url, "logging/setLevel", { level: "info" });
    const order = await openStream(leaving.url, rpc("tools/call", { name: "order" }), session);
    leaving.signal("SIGTERM");
    await stopsAccepting(leaving);
    for (const [index, answer] of ["large", "red"].entries()) {
      const { id } = await eventually(() => order.messages[index] ?? expect.fail("No question yet"));
      await post(staying.url, { jsonrpc: "2.0", id, result: accept(answer) }, session);
    }
    await order.ended;
    expect(textOf(order.messages[2].result)).toBe("large red");
    expect(await leaving.exited).toBe(0);
  });
});

describe("health", () => {
  test("needs no token and no known Host", async () => {
    const oauth = { audience: "test", verify: () => undefined };
    const { url } = await makeServer({ oauth, allowedHosts: ["mcp.example.com"] }).listen(0);
    const health = new URL("/health", url);
    expect(await send(health, "GET", { host: "10.0.0.7" })).toMatchObject({ status: 200, json: { status: "ok" } });
    expect((await fetch(health, { method: "HEAD" })).status).toBe(200);
  });

  test("is 503 while the server closes, when a new stream is ended and not refused", async () => {
    const [held, began] = [gate(), gate()];
    const server = makeServer().tool({ name: "hold" }, () => began.open() ?? held.opened.then(() => "done"));
    const session = await initialize((await server.listen(0)).url);
    const call = server.connect(() => {}).receive(JSON.stringify(rpc("tools/call", { name: "hold" })));
    await began.opened;
    const closing = server.close();
    await eventually(async () => expect((await server.fetch(new Request("http://localhost/health"))).status).toBe(503));
    const stream = await server.fetch(new Request("http://localhost/mcp", { headers: session }));
    expect([stream.status, await stream.text()]).toEqual([200, ":\n\n"]);
    held.open();
    await Promise.all([call, closing]);
  });
});
