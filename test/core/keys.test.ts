import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { addKey, keyFile, removeKey } from "cuecard/keys";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { workspace } from "../cli/run.js";
import { eventually } from "../support/eventually.js";
import { bearer, RESOURCE } from "../support/issuer.js";
import { makeServer, textOf } from "../support/server.js";
import { initialize, modern, openStream, post, rpc } from "../support/wire.js";

async function start(options = {}) {
  const path = join(workspace().cwd, "keys.json");
  const key = await addKey(path, "ci", { roles: ["sre"], permissions: ["deploy"] });
  const server = makeServer({ keys: keyFile(path), ...options });
  server.prompt({ name: "me" }, (_, { auth }) => JSON.stringify(auth.user));
  server.prompt({ name: "incident", roles: ["sre"] }, () => "Page the lead");
  const { url } = await server.listen(0);
  const get = (token, name = "me") => post(url, rpc("prompts/get", { name }), bearer(token));
  const listen = (token) => openStream(url, ...modern("subscriptions/listen", {}, bearer(token)));
  return { path, key, server, url, get, listen, statusOf: async (token) => (await get(token)).status };
}

test("a key is a caller with its name and roles, and a new one works at once", async () => {
  const { path, key, url, get } = await start();
  expect(JSON.parse(textOf((await get(key)).result))).toEqual({
    userId: "ci",
    roles: ["sre"],
    permissions: ["deploy"],
  });
  expect(textOf((await get(key, "incident")).result)).toBe("Page the lead");
  expect((await get(await addKey(path, "intern"), "incident")).json.error.message).toContain("Unknown prompt");
  expect(await post(url, rpc("ping"))).toMatchObject({ status: 401, headers: { "www-authenticate": "Bearer" } });
});

test("nothing but the key is taken, not even what the file holds", async () => {
  const { path, key, server, statusOf } = await start();
  const { sha256 } = JSON.parse(readFileSync(path, "utf8")).keys[0];
  const altered = fc
    .tuple(fc.nat(key.length), fc.nat(2), fc.constantFrom("", "a", "A", "0", "_"))
    .map(([at, length, text]) => key.slice(0, at) + text + key.slice(at + length))
    .filter((token) => token !== key);
  const isRefused = async (token) => (await statusOf(token)) === 401;
  await fc.assert(fc.asyncProperty(altered, isRefused), {
    seed: 1,
    examples: [[sha256], [`cuecard_${sha256}`], ["ci"]],
  });
  expect(server.logged).toHaveLength(10);
});

test("a removed key stops at once, and its streams end with no request to prompt it", async () => {
  const { path, key, url, listen, statusOf } = await start();
  const [other, third] = [await addKey(path, "other"), await addKey(path, "third")];
  const kept = await listen(other);
  const streams = [
    await listen(key),
    await openStream(url, undefined, await initialize(url, { headers: bearer(key) })),
  ];
  expect(streams.map(({ status }) => status)).toEqual([200, 200]);
  await removeKey(path, "ci");
  await Promise.all(streams.map(({ ended }) => ended));

  expect(await statusOf(third)).toBe(200);
  await removeKey(path, "third");
  expect([await statusOf(key), await statusOf(third), await statusOf(other)]).toEqual([401, 401, 200]);
  expect(await Promise.race([kept.ended, "open"])).toBe("open");
});

test("a removed key is told apart from an unknown one, also when its name is used again", async () => {
  const { path, key, get, statusOf } = await start();
  await removeKey(path, "ci");
  expect(await statusOf(await addKey(path, "ci"))).toBe(200);
  const [removed, unknown] = [await get(key), await get(`${key}0`)];
  expect([removed.status, unknown.status]).toEqual([401, 401]);
  expect(removed.headers["www-authenticate"]).toContain('key="removed"');
  expect(unknown.headers["www-authenticate"]).not.toContain("removed");
});

test("a key with a role that the manifest does not list is told of, once", async () => {
  const { path, server } = await start();
  server.internals.publish({}, { sources: [], roles: ["security"] });
  for (const [index, name] of ["ada", "bob"].entries()) {
    await addKey(path, name, { roles: ["secuirty", "sre"] });
    await eventually(() => expect(server.logged).toHaveLength(index + 1));
    expect(inspect(server.logged[index])).toMatch(new RegExp(`${name}.*secuirty.*Did you mean 'security'`));
  }
});

test("a key whose roles are edited loses the old ones, in its streams too", async () => {
  const { path, key, get, listen } = await start();
  const stream = await listen(key);
  writeFileSync(path, readFileSync(path, "utf8").replace('"sre"', '"dev"'));
  expect((await get(key, "incident")).json.error.message).toContain("Unknown prompt");
  await stream.ended;
});

test.each([
  ["missing", () => {}],
  ["empty", (path) => writeFileSync(path, "")],
  ["cut short", (path, text) => writeFileSync(path, text.slice(0, -5))],
  ["of a newer format", (path, text) => writeFileSync(path, text.replace('"version": 1', '"version": 2'))],
  ["a folder", (path) => mkdirSync(path)],
])("no key is taken while the file is %s", async (_, spoil) => {
  const { path, key, server, statusOf } = await start();
  const text = readFileSync(path, "utf8");
  expect(await statusOf(key)).toBe(200);
  rmSync(path);
  spoil(path, text);
  expect([await statusOf(key), await statusOf(key)]).toEqual([401, 401]);
  expect(server.logged.filter(({ level }) => level === "error")).toHaveLength(1);
  expect(() => keyFile(path)).toThrow();

  rmSync(path, { recursive: true, force: true });
  writeFileSync(path, text);
  expect(await statusOf(key)).toBe(200);
});

test("beside OAuth, a key needs no scope, and reaches neither the issuer nor the log", async () => {
  const verify = vi.fn(() => ({ aud: RESOURCE, sub: "ada", scope: "read" }));
  const { key, server, get, statusOf } = await start({
    oauth: { resource: RESOURCE, requiredScopes: ["read"], verify },
  });
  expect([await statusOf(key), await statusOf("token")]).toEqual([200, 200]);
  expect((await get(`${key}0`)).headers["www-authenticate"]).toMatch(/invalid_token.*resource_metadata/);
  expect(verify.mock.calls.map(([token]) => token)).toEqual(["token"]);

  server.prompt({ name: "fails" }, (_, { auth }) => Promise.reject(new Error(`Refused ${auth.accessToken}`)));
  expect((await get(key, "fails")).json.error.code).toBe(-32603);
  expect(inspect(server.logged)).not.toContain(key);
});

test("a path in place of keyFile() throws", () => {
  expect(() => makeServer({ keys: "keys.json" })).toThrow("keyFile(");
});
