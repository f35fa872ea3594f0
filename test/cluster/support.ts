import { once } from "node:events";
import { connect, createServer } from "node:net";
import { fileURLToPath } from "node:url";
import { createClient } from "@redis/client";
import { redis } from "cuecard/redis";
import { expect, onTestFinished } from "vitest";
import { eventually } from "../support/eventually.js";
import { makeServer } from "../support/server.js";
import { initialize, modern, openStream, post, rpc } from "../support/wire.js";
import { addLibrary } from "./library.js";
import { freePort, pathOf, startProgram, startRedis } from "./programs.js";

export const NOTES = "notes://today";
export const PROMPTS_CHANGED = "notifications/prompts/list_changed";
export const UPDATED = "notifications/resources/updated";

/** Whether the tests that need these programs must be skipped. In CI none is. */
export function lacks(...programs) {
  const missing = process.env.CI ? [] : programs.filter((program) => !pathOf(program));
  if (missing.length > 0) process.stderr.write(`Skipping the cluster tests that need ${missing.join(" and ")}.\n`);
  return missing.length > 0;
}

/** The options of a test that needs these programs, and so belongs to `npm run test:e2e`. */
export const needs = (...programs) => ({ tags: ["e2e"], skip: lacks(...programs) });

export const hears = (stream, ...methods) =>
  eventually(() => expect(stream.methods()).toEqual(expect.arrayContaining(methods)));

export function untilTestEnds(part) {
  onTestFinished(async () => void (await part.stop()));
  return part;
}

export const ownRedis = async (...settings) => untilTestEnds(await startRedis(...settings));

/** A client of Redis, to look at what the replicas have done to it. */
export async function inspector({ url }) {
  const client = createClient({ url, socket: { reconnectStrategy: false } }).on("error", () => {});
  onTestFinished(() => client.destroy());
  return client.connect();
}

/** A replica in the test's own process. Its effects gather in `effects`. */
export async function replica(where, options = {}, effects = []) {
  const cluster = redis({ url: where.url, prefix: where.prefix });
  const server = makeServer({ secret: "shared", cluster, ...options });
  addLibrary(server, options.name, (effect) => effects.push(effect));
  const { url } = await server.listen(0);
  /** Resolves once it reaches Redis. */
  const connected = () => eventually(() => cluster.get("anything"));
  return Object.assign(server, { url, effects, connected });
}

export async function replicas(where, count, options = {}) {
  const effects = [];
  const started = Array.from({ length: count }, (_, index) =>
    replica(where, { name: `#${index}`, ...options }, effects),
  );
  const all = await Promise.all(started);
  await Promise.all(all.map((each) => each.connected()));
  // Together, since each waits a moment for its idle connections.
  onTestFinished(async () => void (await Promise.all(all.map((each) => each.close()))));
  return all;
}

export async function replicaProcess(env = {}) {
  const port = env.PORT ?? (await freePort());
  const script = fileURLToPath(new URL("replica.js", import.meta.url));
  const program = await startProgram(process.execPath, [script], /^http/, {
    env: { REDIS_URL: "", ...env, PORT: port },
  });
  return untilTestEnds({ ...program, port, url: program.readyLine });
}

/** A way to Redis that a test can cut, so that one replica loses it while the others do not. */
export async function cableTo({ port }) {
  const sockets = new Set();
  let isCut = false;
  const proxy = createServer((near) => {
    if (isCut) return void near.destroy();
    const far = connect(port, "127.0.0.1");
    for (const socket of [near, far]) sockets.add(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const cut = () => {
    isCut = true;
    for (const socket of sockets) socket.destroy();
  };
  return untilTestEnds({
    url: `redis://127.0.0.1:${proxy.address().port}`,
    cut,
    mend: () => {
      isCut = false;
    },
    /** Open connections carry nothing more, and neither end is told. */
    silence: () => {
      for (const socket of sockets) socket.unpipe();
    },
    stop: () => proxy.close() && cut(),
  });
}

/** A client of each era, by hand, so that a test chooses the replica for every request. */
export const ERAS = [
  {
    era: "modern",
    begin: async () => ({
      call: (url, method, params) => post(url, ...modern(method, params)),
      async listen(url) {
        const notifications = { promptsListChanged: true, resourceSubscriptions: [NOTES] };
        const stream = await openStream(url, ...modern("subscriptions/listen", { notifications }));
        await hears(stream, "notifications/subscriptions/acknowledged");
        stream.messages.shift();
        return stream;
      },
    }),
  },
  {
    era: "handshake",
    async begin(firstUrl) {
      const session = await initialize(firstUrl, { capabilities: { elicitation: {} } });
      const call = (url, method, params) => post(url, rpc(method, params), session);
      return {
        session,
        call,
        async listen(url) {
          const stream = await openStream(url, undefined, session);
          await call(url, "resources/subscribe", { uri: NOTES });
          return stream;
        },
      };
    },
  },
];

export const [MODERN_ERA, HANDSHAKE_ERA] = ERAS;

export const PLAIN_CALLS = [
  ["prompts/list", {}],
  ["prompts/get", { name: "review", arguments: { language: "go" } }],
  ["completion/complete", { ref: { type: "ref/prompt", name: "review" }, argument: { name: "language", value: "r" } }],
  ["tools/list", {}],
  ["tools/call", { name: "work", arguments: { tag: "plain", ms: 1 } }],
  ["resources/read", { uri: NOTES }],
];

export async function expectPlainCallsServed(url) {
  for (const { begin } of ERAS) {
    const client = await begin(url);
    for (const [method, params] of PLAIN_CALLS) {
      expect(await client.call(url, method, params), method).toMatchObject({ status: 200, result: {} });
    }
  }
}

export const accept = (answer) => ({ action: "accept", content: { answer } });

/** The next round of the tool `order`, for a modern client. */
export const nextRound = (url, { result: { requestState } }, inputResponses) =>
  post(url, ...modern("tools/call", { name: "order", requestState, inputResponses }));

export const firstRound = (url) => post(url, ...modern("tools/call", { name: "order" }));
