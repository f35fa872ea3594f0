import { redis } from "cuecard/redis";
import { describe, expect, test } from "vitest";
import { eventually } from "../support/eventually.js";
import { makeServer, textOf } from "../support/server.js";
import { initialize, modern, openStream, post, rpc } from "../support/wire.js";
import {
  accept,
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
  replicas,
  UPDATED,
} from "./support.js";

describe("replicas on one Redis", needs("redis-server"), () => {
  test.for(ERAS)("a $era client hears once of what another replica announces", async ({ begin }) => {
    const [a, b] = await replicas(await ownRedis(), 2);
    const stream = await (await begin(a.url)).listen(b.url);
    await a.sendPromptsListChanged();
    await hears(stream, PROMPTS_CHANGED);
    await a.sendResourceUpdated("notes://other");
    await a.sendResourceUpdated(NOTES);
    await hears(stream, UPDATED);
    expect(stream.methods()).toEqual([PROMPTS_CHANGED, UPDATED]);
    expect(stream.messages[1].params.uri).toBe(NOTES);
  });

  test("a registration is announced only by the replica that has it", async () => {
    const [a, b] = await replicas(await ownRedis(), 2);
    const client = await MODERN_ERA.begin();
    const [here, there] = [await client.listen(a.url), await client.listen(b.url)];
    a.prompt({ name: "new" }, () => "New");
    await hears(here, PROMPTS_CHANGED);
    await a.sendResourceUpdated(NOTES);
    await hears(there, UPDATED);
    expect(there.methods()).toEqual([UPDATED]);
  });

  test("a replica that has had no request yet can announce", async () => {
    const { url } = await ownRedis();
    const [a] = await replicas({ url }, 1);
    const stream = await (await MODERN_ERA.begin()).listen(a.url);
    await makeServer({ secret: "shared", cluster: redis({ url }) }).sendPromptsListChanged();
    await hears(stream, PROMPTS_CHANGED);
  });

  test("a session that began on one replica is known on another", async () => {
    const [a, b] = await replicas(await ownRedis(), 2);
    const { result } = await (await HANDSHAKE_ERA.begin(a.url)).call(b.url, "prompts/get", { name: "where" });
    expect(textOf(result)).toBe("by-hand at #1");
  });

  test("a session's replies reach the replica that asked, and another session's do not", async () => {
    const [a, b, c] = await replicas(await ownRedis(), 3);
    const { session } = await HANDSHAKE_ERA.begin(a.url);
    const stranger = await initialize(a.url);
    const call = await openStream(a.url, rpc("tools/call", { name: "order" }), session);
    for (const [index, [via, answer]] of [
      [b, "large"],
      [c, "red"],
    ].entries()) {
      const { id } = await eventually(() => call.messages[index] ?? expect.fail("No question yet"));
      await post(via.url, { jsonrpc: "2.0", id, result: accept("forged") }, stranger);
      expect((await post(via.url, { jsonrpc: "2.0", id, result: accept(answer) }, session)).status).toBe(202);
    }
    await call.ended;
    expect(textOf(call.messages[2].result)).toBe("large red");
    expect(a.effects).toEqual(["reserved", "ordered"]);
  });

  test("a cancellation reaches its own session's call on another replica", async () => {
    const [a, b] = await replicas(await ownRedis(), 2);
    const [mine, theirs] = [await HANDSHAKE_ERA.begin(a.url), await HANDSHAKE_ERA.begin(a.url)];
    const work = (client, tag) => client.call(a.url, "tools/call", { name: "work", arguments: { tag, ms: 60_000 } });
    const cancel = ({ session }) =>
      post(b.url, { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } }, session);
    const calls = [work(mine, "mine"), work(theirs, "theirs")];
    await eventually(() => expect(a.effects).toHaveLength(2));
    await cancel(mine);
    await calls[0];
    expect(a.effects.slice(2)).toEqual(["aborted mine"]);
    await Promise.all([cancel(theirs), calls[1]]);
  });

  test("a session's subscriptions hold on whichever replica has its stream", async () => {
    const [a, b, c] = await replicas(await ownRedis(), 3);
    const { session, call } = await HANDSHAKE_ERA.begin(a.url);
    const first = await openStream(a.url, undefined, session);
    await call(b.url, "resources/subscribe", { uri: NOTES });
    await b.sendResourceUpdated(NOTES);
    await hears(first, UPDATED);
    first.close();

    const second = await openStream(c.url, undefined, session);
    await hears(second, UPDATED);
    second.messages.length = 0;
    await call(b.url, "resources/unsubscribe", { uri: NOTES });
    await b.sendResourceUpdated(NOTES);
    await b.sendPromptsListChanged();
    await hears(second, PROMPTS_CHANGED);
    await b.sendToolsListChanged();
    await hears(second, "notifications/tools/list_changed");
    expect(second.methods()).not.toContain(UPDATED);
  });

  test("a session hears of what changed between two of its streams", async () => {
    const [a, b] = await replicas(await ownRedis(), 2);
    const client = await HANDSHAKE_ERA.begin(a.url);
    (await client.listen(a.url)).close();
    await Promise.all([b.sendPromptsListChanged(), b.sendResourceUpdated(NOTES)]);
    await hears(await openStream(b.url, undefined, client.session), PROMPTS_CHANGED, UPDATED);
  });

  test("a session's log level holds on another replica, and for that session alone", async () => {
    const [a, b] = await replicas(await ownRedis(), 2);
    const [quiet, usual] = [await HANDSHAKE_ERA.begin(a.url), await HANDSHAKE_ERA.begin(a.url)];
    await quiet.call(a.url, "logging/setLevel", { level: "error" });
    const levels = async ({ call }) =>
      (await call(b.url, "tools/call", { name: "chatter" })).messages.flatMap(({ params }) => params?.level ?? []);
    expect(await levels(quiet)).toEqual(["error"]);
    expect(await levels(usual)).toEqual(["info", "error"]);
  });

  test("a final round that is sent to every replica at once has its effects once", async () => {
    const all = await replicas(await ownRedis(), 3);
    const second = await nextRound(all[1].url, await firstRound(all[0].url), { size: accept("large") });
    const answers = await Promise.all(all.map(({ url }) => nextRound(url, second, { colour: accept("red") })));
    expect(answers.map(({ result }) => textOf(result))).toEqual(["large red", "large red", "large red"]);
    expect(all[0].effects).toEqual(["reserved", "ordered"]);
  });

  test("a caller's rate is counted over all replicas", async () => {
    const store = await ownRedis();
    const [a, b] = await replicas(store, 2, { limits: { rate: { calls: 5, perMs: 600_000 } } });
    const client = await inspector(store);
    const list = ({ url }) => post(url, ...modern("prompts/list"));
    for (const [index, each] of [a, a, a, a, b].entries()) {
      expect((await list(each)).status).toBe(200);
      await eventually(async () => expect(await client.get("cuecard:rate:address:127.0.0.1")).toBe(`${index + 1}`));
    }
    await b.connected();
    const refused = await list(b);
    expect(refused.status).toBe(429);
    expect(Number(refused.headers["retry-after"])).toBeGreaterThan(500);
  });

  test("every key and the channel have the prefix, every key expires, and no answer is stored in the clear", async () => {
    const store = await ownRedis();
    const [a] = await replicas({ ...store, prefix: "team/" }, 1, { limits: { rate: { calls: 99, perMs: 600_000.5 } } });
    const { call } = await HANDSHAKE_ERA.begin(a.url);
    await call(a.url, "resources/subscribe", { uri: NOTES });
    await call(a.url, "logging/setLevel", { level: "debug" });
    const second = await nextRound(a.url, await firstRound(a.url), { size: accept("enormous") });
    await nextRound(a.url, second, { colour: accept("red") });

    const client = await inspector(store);
    const keys = (await client.keys("*")).sort();
    expect(keys.map((key) => key.split(":")[0])).toEqual(
      ["effects", "followed", "level", "once", "once", "rate", "result"].map((kind) => `team/${kind}`),
    );
    for (const key of keys) expect(await client.pTTL(key)).toBeGreaterThan(0);
    expect(await client.get(keys.at(-1))).not.toContain("enormous");
    expect(await client.pubSubChannels()).toEqual(["team/bus:0"]);
  });

  test.for([
    ["prefixes", ({ url }) => ({ url, prefix: "other:" })],
    ["databases", ({ url }) => ({ url: `${url}/1` })],
  ])("two deployments with different %s share nothing", async ([, elsewhere]) => {
    const store = await ownRedis();
    const [[a, b], [other]] = [await replicas(store, 2), await replicas(elsewhere(store), 1)];
    const client = await HANDSHAKE_ERA.begin(a.url);
    await client.call(other.url, "logging/setLevel", { level: "error" });
    expect((await client.call(a.url, "tools/call", { name: "chatter" })).messages[0].params.level).toBe("info");

    const stream = await client.listen(a.url);
    await other.sendPromptsListChanged();
    await b.sendResourceUpdated(NOTES);
    await hears(stream, UPDATED);
    expect(stream.methods()).toEqual([UPDATED]);
  });

  test("plain calls never touch Redis", async () => {
    const store = await ownRedis();
    const [a] = await replicas(store, 1);
    const seen = [];
    await (await inspector(store)).monitor((line) => seen.push(line.match(/] "(\w+)"/)[1]));
    await expectPlainCallsServed(a.url);
    await a.sendPromptsListChanged();
    await eventually(() => expect(seen).toContain("PUBLISH"));
    expect(seen.filter((command) => command !== "PING")).toEqual(["PUBLISH"]);
  });

  test("a message on the channel that is not Cuecard's spoils nothing", async () => {
    const store = await ownRedis();
    const [a, b] = await replicas(store, 2);
    const stream = await (await MODERN_ERA.begin()).listen(a.url);
    const client = await inspector(store);
    for (const text of ["{", "null", '{"topic":"cancelled"}']) await client.publish("cuecard:bus:0", text);
    await b.sendPromptsListChanged();
    await hears(stream, PROMPTS_CHANGED);
  });
});

describe("settings that cannot work", () => {
  test("a cluster without a secret", () => {
    expect(() => makeServer({ cluster: redis({ url: "redis://127.0.0.1" }) })).toThrow(/cluster needs a secret/);
  });

  test.for([
    undefined,
    "",
    "localhost:6379",
    "https://:hunter2@host",
    "redis://:hunter2/x@host",
    "redis://:hunter2%@host",
  ])("the URL %s, which the error does not repeat", (url) => {
    expect(() => redis({ url })).toThrow(
      expect.toSatisfy(
        (error) => /url must look like/.test(error.message) && !JSON.stringify(error).includes("hunter2"),
      ),
    );
  });

  test("an empty prefix", () => {
    expect(() => redis({ url: "redis://127.0.0.1", prefix: "" })).toThrow(/prefix must be/);
  });
});
