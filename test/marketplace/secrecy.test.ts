// Where a key must not end up, and the limits on the one route that hooks call by themselves.

import { join } from "node:path";
import { trackUsage } from "cuecard/usage";
import { expect, test } from "vitest";
import { workspace } from "../cli/run.js";
import { folderWith } from "../files/support.js";
import { bearer } from "../support/issuer.js";
import { filesIn } from "../sync/support.js";
import { LIBRARY, MANIFEST, serveLibrary } from "./support.js";

const REPORTING = { ...LIBRARY, "cuecard.yaml": `${MANIFEST}usage: true\n` };

const inBasicAuth = (key) => btoa(`key:${key}`);

test("no key is in what export writes or prints, as a marketplace or an extension", async () => {
  const { url, keys } = await serveLibrary(REPORTING);
  const { cwd, run } = workspace();
  const env = { CUECARD_TOKEN: keys.sam, HOME: folderWith({}) };
  const exporting = ["claude", "gemini"].map(async (host) => {
    const { code, stdout, stderr } = await run(["export", url, host, "--for", host], { env });
    const written = JSON.stringify(filesIn(join(cwd, host)));
    expect(code, stderr).toBe(0);
    // Only the key's holder gets this skill.
    expect(written).toContain("SECRET-AUDIT");
    for (const secret of [keys.sam, inBasicAuth(keys.sam)]) expect(written + stdout + stderr).not.toContain(secret);
  });
  await Promise.all(exporting);
});

test("a report of use is under the rate limit, and is logged without its key", async () => {
  let usage;
  const { server, url, keys } = await serveLibrary(REPORTING, {
    logCalls: true,
    limits: { rate: { calls: 2, perMs: 600_000 } },
    prepare: (server) => (usage = trackUsage(server, { data: folderWith({}) })),
  });
  const body = JSON.stringify({ kind: "prompt", name: "team.review", version: `sha256:${"a".repeat(64)}` });
  const report = async (headers) =>
    (await fetch(new URL("hosts/claude/usage", url), { method: "POST", headers, body })).status;

  // A synced hook sends its key as a token, and a subscribed one as a password.
  expect(await report(bearer(keys.ada))).toBe(200);
  expect(await report({ authorization: `Basic ${inBasicAuth(keys.ada)}` })).toBe(200);
  expect(await report(bearer(keys.ada))).toBe(429);
  expect(await report(bearer(keys.bob))).toBe(200);
  expect((await usage.report()).count).toBe(3);

  const calls = server.logged.filter(({ method }) => method === "cuecard/marketplace");
  expect(calls).toMatchObject([
    { userId: "ada", outcome: "ok" },
    { userId: "ada", outcome: "ok" },
    { userId: "ada", outcome: "error", code: 429 },
    { userId: "bob", outcome: "ok" },
  ]);
  for (const secret of [keys.ada, inBasicAuth(keys.ada), keys.bob]) {
    expect(JSON.stringify(server.logged)).not.toContain(secret);
  }
});
