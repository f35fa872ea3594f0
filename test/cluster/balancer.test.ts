// Three processes behind nginx, with the settings of examples/deploy/nginx.conf.

import { describe, expect, onTestFinished, test } from "vitest";
import { CLIENTS, connectOfficial } from "../support/clients.js";
import { eventually } from "../support/eventually.js";
import { textOf } from "../support/server.js";
import { startNginx } from "./programs.js";
import {
  accept,
  ERAS,
  hears,
  NOTES,
  needs,
  ownRedis,
  PLAIN_CALLS,
  PROMPTS_CHANGED,
  replicaProcess,
  UPDATED,
  untilTestEnds,
} from "./support.js";

const CALLERS_IN_EACH_ERA = 8;
const MOST_CALLS = 200_000;

async function deploy() {
  const store = await ownRedis();
  const start = (port?) => replicaProcess({ REDIS_URL: store.url, PORT: port });
  const replicas = await Promise.all([start(), start(), start()]);
  const nginx = untilTestEnds(await startNginx(replicas.map(({ port }) => port)));
  const { call } = await ERAS[0].begin();
  /** Resolves once nginx sends requests to that replica. */
  const inTurn = ({ port }) =>
    eventually(async () => {
      const places = [];
      while (places.length < 6) places.push(textOf((await call(nginx.url, "prompts/get", { name: "where" })).result));
      expect(places.join()).toContain(`at ${port}`);
    });
  return { store, replicas, nginx, url: nginx.url, start, inTurn };
}

/** Callers of both eras, each making one call after another. Every call of `work` has a tag of its own. */
async function startLoad(url, callFor) {
  const load = { served: [], failed: [], sent: 0, isOn: true };
  const run = async ({ begin }) => {
    const client = await begin(url);
    while (load.isOn && load.sent < MOST_CALLS) {
      const [method, params] = callFor(load.sent++);
      const answer = await client.call(url, method, params).catch((error) => ({ body: error.message }));
      const record = { tag: params.arguments?.tag, status: answer.status };
      if (answer.result) load.served.push(record);
      else load.failed.push({ ...record, body: answer.body });
    }
  };
  const callers = Promise.all(ERAS.flatMap((era) => Array.from({ length: CALLERS_IN_EACH_ERA }, () => run(era))));
  const stop = () => Object.assign(load, { isOn: false }) && callers;
  onTestFinished(async () => void (await stop()));
  const goesOn = (enough = load.served.length + 300) =>
    eventually(() => expect(load.served.length).toBeGreaterThan(enough));
  await goesOn();
  return Object.assign(load, { goesOn, stop });
}

const work = (index) => ["tools/call", { name: "work", arguments: { tag: `#${index}`, ms: index % 30 } }];
const plain = (index) => PLAIN_CALLS[index % PLAIN_CALLS.length];
const begunOn = (...replicas) =>
  replicas.flatMap(({ lines }) => lines.flatMap((line) => line.match(/^began (#\d+)/)?.[1] ?? []));

describe("behind nginx", needs("redis-server", "nginx"), () => {
  test("each official client is asked, hears, cancels, and meets every replica", async () => {
    const { url, replicas } = await deploy();
    const printed = () => replicas.flatMap(({ lines }) => lines);
    for (const kind of CLIENTS) {
      const answers = { "elicitation/create": ({ message }) => accept(message) };
      const client = await connectOfficial(kind, url, { answers, capabilities: { elicitation: { form: {} } } });
      const places = new Set();
      await eventually(async () => expect(places.add(textOf(await client.getPrompt({ name: "where" }))).size).toBe(3));
      expect(textOf(await client.callTool({ name: "order" }))).toBe("Size? Colour?");

      if (kind.isModern) await client.listen({ promptsListChanged: true, resourceSubscriptions: [NOTES] });
      else await client.subscribeResource({ uri: NOTES });
      await client.callTool({ name: "announce" });
      await hears({ methods: () => client.heard.map(({ method }) => method) }, PROMPTS_CHANGED, UPDATED);

      const abort = new AbortController();
      const options = kind.name === "sdk 1" ? [undefined, { signal: abort.signal }] : [{ signal: abort.signal }];
      const slow = client
        .callTool({ name: "work", arguments: { tag: kind.name, ms: 60_000 } }, ...options)
        .catch(() => {});
      await eventually(() => expect(printed()).toContain(`began ${kind.name}`));
      abort.abort();
      await slow;
      await eventually(() => expect(printed()).toContain(`aborted ${kind.name}`));
    }
    expect(printed().filter((line) => line === "ordered")).toHaveLength(CLIENTS.length);
  });

  test("under load, restarting the replicas one by one fails no call and runs none twice", async () => {
    const { url, replicas, start, inTurn } = await deploy();
    const listener = await connectOfficial(CLIENTS.at(-1), url);
    await listener.subscribeResource({ uri: NOTES });
    const load = await startLoad(url, (index) => (index % 2 ? plain(index >> 1) : work(index)));
    for (const old of [...replicas]) {
      expect(await old.stop("SIGTERM")).toBe(0);
      replicas.push(await start(old.port));
      await inTurn(replicas.at(-1));
      await load.goesOn();
    }
    // And again, without waiting for nginx to notice that each is back.
    for (const old of replicas.slice(3)) {
      await old.stop("SIGTERM");
      replicas.push(await start(old.port));
    }
    await load.goesOn();
    await load.stop();
    expect(load.failed).toEqual([]);
    const served = load.served.flatMap(({ tag }) => (tag?.startsWith("#") ? tag : []));
    await eventually(() => expect(begunOn(...replicas).sort()).toEqual(served.sort()));

    await eventually(async () => {
      listener.heard.length = 0;
      await listener.callTool({ name: "announce" });
      await new Promise((resolve) => setTimeout(resolve, 300));
      expect(listener.heard.map(({ method }) => method)).toContain(UPDATED);
    });
  });

  test("under load, killing a replica fails only its own calls under way, and none is sent again", async () => {
    const { url, replicas } = await deploy();
    const [victim, ...others] = replicas;
    const load = await startLoad(url, work);
    // Frozen first, so that it is sure to have calls under way.
    victim.signal("SIGSTOP");
    await new Promise((resolve) => setTimeout(resolve, 300));
    await victim.stop("SIGKILL");
    const sentBeforeDeath = load.sent;
    await load.goesOn();
    await load.stop();

    const failed = load.failed.map(({ tag }) => tag);
    expect(failed.length).toBeGreaterThan(0);
    expect(failed.length).toBeLessThanOrEqual(CALLERS_IN_EACH_ERA * ERAS.length);
    expect(failed.filter((tag) => Number(tag.slice(1)) >= sentBeforeDeath)).toEqual([]);
    await Promise.all(others.map((other) => other.stop("SIGTERM")));
    expect(begunOn(...others).filter((tag) => failed.includes(tag))).toEqual([]);
    expect(new Set(begunOn(...replicas)).size).toBe(begunOn(...replicas).length);
  });

  test("under load, killing Redis fails no plain call, and notices resume after it", async () => {
    const { url, replicas, store } = await deploy();
    const listening = replicas.flatMap((each) => ERAS.map(async ({ begin }) => (await begin(url)).listen(each.url)));
    const streams = await Promise.all(listening);
    const load = await startLoad(url, plain);
    await store.stop();
    await load.goesOn();
    await store.restart();
    for (const stream of streams) await hears(stream, PROMPTS_CHANGED, UPDATED);

    for (const stream of streams) stream.messages.length = 0;
    await (await ERAS[0].begin()).call(url, "tools/call", { name: "announce" });
    for (const stream of streams) await hears(stream, PROMPTS_CHANGED, UPDATED);
    await load.stop();
    expect(load.failed).toEqual([]);
    for (const { lines } of replicas) expect(lines.filter((line) => line.includes("Redis"))).toHaveLength(2);
  });
});
