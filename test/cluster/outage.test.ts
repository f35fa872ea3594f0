import { inspect } from "node:util";
import { describe, expect, test } from "vitest";
import { eventually } from "../support/eventually.js";
import { textOf } from "../support/server.js";
import { modern, openStream, post, send } from "../support/wire.js";
import {
  accept,
  cableTo,
  ERAS,
  expectPlainCallsServed,
  firstRound,
  HANDSHAKE_ERA,
  hears,
  inspector,
  MODERN_ERA,
  NOTES,
  needs,
  nextRound,
  ownRedis,
  PROMPTS_CHANGED,
  replica,
  replicas,
  UPDATED,
} from "./support.js";

const UNAVAILABLE = {
  status: 503,
  headers: { "retry-after": "1" },
  error: { message: expect.stringMatching(/needs Redis/) },
};

const OUTAGES = [
  { what: "killed", begin: (store) => store.stop(), end: (store) => store.restart() },
  { what: "hung", begin: (store) => store.signal("SIGSTOP"), end: (store) => store.signal("SIGCONT") },
];

const setLevel = async ({ url }) => (await HANDSHAKE_ERA.begin(url)).call(url, "logging/setLevel", { level: "error" });

describe("trouble with Redis", needs("redis-server"), () => {
  test.for(OUTAGES)(
    "while it is $what, only what needs it fails, and afterwards nothing does",
    async (outage) => {
      const store = await ownRedis();
      const [a, b] = await replicas(store, 2);
      const streams = await Promise.all(ERAS.map(async ({ begin }) => (await begin(a.url)).listen(a.url)));
      const { session, call } = await HANDSHAKE_ERA.begin(a.url);
      await outage.begin(store);

      await expectPlainCallsServed(a.url);
      expect(await setLevel(a)).toMatchObject(UNAVAILABLE);
      expect(await call(a.url, "resources/subscribe", { uri: NOTES })).toMatchObject(UNAVAILABLE);
      expect(await post(a.url, { jsonrpc: "2.0", id: "x", result: {} }, session)).toMatchObject(UNAVAILABLE);
      expect(await call(a.url, "tools/call", { name: "order" })).toMatchObject(UNAVAILABLE);
      const first = await firstRound(a.url);
      expect(await nextRound(b.url, first, { size: accept("large") })).toMatchObject(UNAVAILABLE);
      expect(textOf((await call(a.url, "tools/call", { name: "chatter" })).result)).toBe("done");
      expect((await send(new URL("/health", a.url), "GET")).status).toBe(200);

      await outage.end(store);
      for (const stream of streams) await hears(stream, PROMPTS_CHANGED, UPDATED);
      await b.connected();
      // A Redis that hung now grants the lock that was asked for, so this also waits for its lease to run out.
      const second = await nextRound(b.url, first, { size: accept("large") });
      expect(textOf((await nextRound(a.url, second, { colour: accept("red") })).result)).toBe("large red");

      for (const stream of streams) stream.messages.length = 0;
      await b.sendPromptsListChanged();
      for (const stream of streams) await hears(stream, PROMPTS_CHANGED);
      expect(a.logged.map(({ message }) => message)).toEqual([
        expect.stringMatching(/cannot be reached/),
        "Redis is back",
      ]);
    },
    60_000,
  );

  test("a replica starts without it, tells its own clients, and joins when it comes", async () => {
    const store = await ownRedis();
    await store.stop();
    const a = await replica(store);
    await expectPlainCallsServed(a.url);
    const stream = await (await MODERN_ERA.begin()).listen(a.url);
    await a.sendResourceUpdated(NOTES);
    await hears(stream, UPDATED);
    await store.restart();
    await hears(stream, PROMPTS_CHANGED);
    expect((await setLevel(a)).status).toBe(200);
  });

  test("an effect during which it pauses does not run again when the round is resent", async () => {
    const store = await ownRedis();
    const [server] = await replicas(store, 1);
    server.tool({ name: "pay" }, async (_, ctx) => {
      await ctx.elicit("sure", { message: "Sure?", schema: { type: "object", properties: {} } });
      await ctx.once("pay", () => server.effects.push("paid") && store.signal("SIGSTOP"));
      return "paid";
    });
    const pay = (params?) => post(server.url, ...modern("tools/call", { name: "pay", ...params }));
    const final = { requestState: (await pay()).result.requestState, inputResponses: { sure: accept("") } };
    expect((await pay(final)).result.content[0].text).toBe("paid");
    store.signal("SIGCONT");
    await server.connected();
    // What a longer pause leaves: the lock has run out, and no write after the effect has arrived.
    const keys = await inspector(store);
    for (const key of await keys.keys("*")) if (!key.includes(":once:")) await keys.del(key);
    expect((await pay(final)).error.message).toContain("not run again");
    expect(server.effects).toEqual(["paid"]);
  });

  test("a replica closes while it hangs", async () => {
    const store = await ownRedis();
    store.signal("SIGSTOP");
    const a = await replica(store);
    expect(await setLevel(a)).toMatchObject(UNAVAILABLE);
    await a.close();
    store.signal("SIGCONT");
    const client = await inspector(store);
    await eventually(async () => expect(await client.clientList()).toHaveLength(1));
  });

  test("what open streams follow is put back into a Redis that has lost it", async () => {
    const store = await ownRedis();
    const [a, b] = await replicas(store, 2);
    const client = await HANDSHAKE_ERA.begin(a.url);
    const first = await client.listen(a.url);
    await store.restart();
    const keys = await inspector(store);
    await eventually(async () => expect(await keys.keys("cuecard:followed:*")).toHaveLength(1));
    first.close();
    await b.connected();
    const second = await openStream(b.url, undefined, client.session);
    await b.sendResourceUpdated(NOTES);
    await hears(second, UPDATED);
  });

  test("what a replica announced while it alone was cut off reaches the others' clients", async () => {
    const store = await ownRedis();
    const cable = await cableTo(store);
    const [[a], [b]] = [await replicas(cable, 1), await replicas(store, 1)];
    const stream = await (await MODERN_ERA.begin()).listen(b.url);
    cable.cut();
    await a.sendPromptsListChanged();
    cable.mend();
    await hears(stream, PROMPTS_CHANGED);
  });

  test("an idle replica finds out that its connection has died in silence", async () => {
    const cable = await cableTo(await ownRedis());
    const [a] = await replicas(cable, 1);
    const stream = await (await MODERN_ERA.begin()).listen(a.url);
    cable.silence();
    await hears(stream, PROMPTS_CHANGED);
    expect(a.logged[0].reason).toMatch(/no answer/);
  });

  test("a handler that blocks the process is not taken for an outage", async () => {
    const [a] = await replicas(await ownRedis(), 1);
    const announced = a.sendPromptsListChanged();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500);
    await announced;
    expect(a.logged).toEqual([]);
  });

  test("a Redis that is full refuses what it cannot keep, is logged once, and still carries notices", async () => {
    const store = await ownRedis();
    const [a, b] = await replicas(store, 2);
    const stream = await (await MODERN_ERA.begin()).listen(b.url);
    await (await inspector(store)).configSet("maxmemory", "1");
    const { call } = await HANDSHAKE_ERA.begin(a.url);
    for (let count = 0; count < 5; count++) {
      expect(await setLevel(a)).toMatchObject(UNAVAILABLE);
      expect(await call(a.url, "resources/subscribe", { uri: NOTES })).toMatchObject(UNAVAILABLE);
    }
    expect(a.logged).toMatchObject([{ message: "Redis refused a command", reason: expect.stringMatching(/OOM/) }]);
    await a.sendPromptsListChanged();
    await hears(stream, PROMPTS_CHANGED);
  });

  test("a Redis that has become read-only counts as down until it takes writes again", async () => {
    const [primary, store] = [await ownRedis(), await ownRedis()];
    const [a] = await replicas(store, 1);
    const client = await inspector(store);
    await client.replicaOf("127.0.0.1", primary.port);
    expect(await setLevel(a)).toMatchObject(UNAVAILABLE);
    expect(a.logged).toMatchObject([{ message: expect.stringMatching(/cannot be reached/) }]);
    await client.sendCommand(["REPLICAOF", "NO", "ONE"]);
    await eventually(async () => expect((await setLevel(a)).status).toBe(200));
  });

  test("one that evicts data is found at the start", async () => {
    const [a] = await replicas(await ownRedis("--maxmemory-policy", "volatile-lru"), 1);
    await eventually(() => expect(a.logged).toMatchObject([{ level: "warn", policy: "volatile-lru" }]));
  });

  test("a password is used, and never shown", async () => {
    const { port } = await ownRedis("--requirepass", "s3cret/word");
    const [a] = await replicas({ url: `redis://:s3cret%2Fword@127.0.0.1:${port}` }, 1);
    expect((await setLevel(a)).status).toBe(200);

    // A Redis without HELLO, as before version 6, quotes the password in its refusal.
    const old = await ownRedis("--rename-command", "HELLO", "");
    for (const [where, reason] of [
      [port, /WRONGPASS/],
      [old.port, /unknown command/],
    ]) {
      const wrong = await replica({ url: `redis://:hunter2@127.0.0.1:${where}` });
      const answer = await setLevel(wrong);
      await eventually(() => expect(wrong.logged).toMatchObject([{ reason: expect.stringMatching(reason) }]));
      expect(inspect([wrong.logged, answer.body], { depth: 9 })).not.toContain("hunter2");
    }
  });
});
