// `npm run soak [-- MINUTES]`: mixed clients, disconnects, slow readers, reloads, releases, clones and reports of use.
// Fails if an answer is wrong, or memory does not stay flat.

import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { addKey } from "cuecard/keys";
import { CLIENTS, connectListening } from "./clients.js";
import { AUTHORS, makeFolder, makeRepository } from "./libraries.js";
import { assertRecorded, outcomes, ROLES, SUBSCRIBERS } from "./subscribers.js";

const SAMPLES = 20;
const ALLOWED_GROWTH = 1.1;
const VISITS = { ...CLIENTS, ...SUBSCRIBERS, ...AUTHORS };
const durationMs = Number(process.argv[2] ?? 10) * 60_000;

const scratch = mkdtempSync(join(tmpdir(), "cuecard-soak-"));
process.on("exit", () => rmSync(scratch, { recursive: true, maxRetries: 5 }));
const [folder, repository, data, laptops, keysPath] = ["folder", "repository", "data", "laptops", "keys.json"].map(
  (name) => join(scratch, name),
);
makeFolder(folder);
await makeRepository(repository);
mkdirSync(laptops);
const keys = {};
for (const [person, roles] of Object.entries(ROLES)) keys[person] = await addKey(keysPath, person, { roles });

const server = fork(new URL("server.js", import.meta.url), [folder, repository, data, keysPath], {
  execArgv: ["--expose-gc"],
});
const [{ url }] = await once(server, "message");
const soak = { url, keys, folder, repository, laptops };

const stayers = await Promise.all(["auto", "legacy"].map((mode) => connectListening(soak, mode)));
const visits = Object.fromEntries(Object.keys(VISITS).map((kind) => [kind, 0]));
const mebibytes = (bytes) => (bytes / 2 ** 20).toFixed(1);
const heaps = [];

// Memory is read between spells of load, so that what calls under way hold does not hide a slow leak.
while (heaps.length < SAMPLES) {
  const endsAt = Date.now() + durationMs / SAMPLES;
  const keepVisiting = async ([kind, visit]) => {
    for (; Date.now() < endsAt; visits[kind]++) await visit(soak);
  };
  await Promise.all(Object.entries(VISITS).map(keepVisiting));
  await sleep(300);
  server.send("report");
  const [{ memory, ...records }] = await once(server, "message");
  assertRecorded(records);
  heaps.push(memory.heapUsed);
  console.log(`heap ${mebibytes(memory.heapUsed)} MiB, resident ${mebibytes(memory.rss)} MiB`);
}
await Promise.all(stayers.map((client) => client.close()));
server.disconnect();

// The first half is warm-up: code is being optimised, and the caches of commits and repositories are filling.
const [early, late] = [heaps[SAMPLES / 2], heaps.at(-1)];
console.log(visits, outcomes, `\nThe heap went from ${mebibytes(early)} to ${mebibytes(late)} MiB.`);
assert.ok(outcomes.clones > 0 && outcomes.updates > 0, "The marketplace gave nothing");
process.exitCode = late <= early * ALLOWED_GROWTH ? 0 : 1;
