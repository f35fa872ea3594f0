// Load over HTTP, from wrk.
import { writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { callFor, loadFor } from "../work/calls.js";
import { times } from "../work/library.js";
import { httpClient, rawHttp } from "../work/protocol.js";
import { scratchPath } from "./fixtures.js";
import { benchPath, launch, launchServer, throughput } from "./process.js";

export async function startHttpServer(entrant) {
  const server = launchServer(entrant);
  return { ...server, url: (await server.json()).url };
}

export async function wrk(url, scriptArguments, inFlight, seconds) {
  const limits = ["--duration", `${Math.ceil(seconds) + 1}s`, "--timeout", "60s", "--connections", `${inFlight}`];
  const script = ["--script", benchPath("drivers/wrk.lua"), url, "--", ...scriptArguments];
  const run = launch("wrk", ["--threads", "1", ...limits, ...script]);
  await run.line(/^ready/);
  // wrk takes only whole seconds, but reports what it has done when interrupted. It stops at its next 100 ms tick.
  await setTimeout(Math.max(seconds * 1000 - 50, 50));
  run.child.kill("SIGINT");
  const outcome = await run.json();
  if (outcome.failed) throw new Error(`${outcome.failed} of ${outcome.answers} answers were wrong or never came`);
  return outcome;
}

export async function http(entrant) {
  const { work, tokens = [] } = entrant;
  const { url, child, stop } = await startHttpServer(entrant);
  const call = callFor(work);
  const { inFlight, pool } = loadFor(work);

  const clients = [];
  while (clients.length < (work.callers ?? 1)) {
    clients.push(await httpClient(url, work.era, { token: tokens[clients.length], name: work.client }));
  }
  const file = scratchPath();
  const requests = times(pool, (turn) =>
    rawHttp(url, clients[turn % clients.length].encode(turn + 1, call.method, call.params(turn))),
  );
  writeFileSync(file, requests.map((request) => `${Buffer.byteLength(request)}\n${request}`).join(""));

  let rightBytes;
  async function check() {
    const result = await clients.at(-1).call(call.method, call.params(1));
    call.check(result, call.params(1));
    rightBytes = Buffer.byteLength(JSON.stringify(result));
  }

  // wrk cannot search long answers as fast as a server sends them, so those are checked by their length.
  async function load(seconds) {
    const outcome = await wrk(url, work.heavy ? [file] : [file, call.marker], inFlight, seconds);
    if (outcome.bytes < 0.99 * rightBytes * outcome.answers) throw new Error("Some answers were too short");
    return outcome;
  }

  async function round(seconds) {
    const figures = await throughput(child, () => load(seconds));
    return figures.rate > 0 ? figures : round(2 * seconds);
  }

  return { check, round, stop };
}
