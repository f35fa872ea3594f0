import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { addKey } from "cuecard/keys";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { workspace } from "../cli/run.js";
import { machine } from "../client/support.js";
import { freePort, startNginx } from "../cluster/programs.js";
import { inspector, needs, ownRedis, untilTestEnds } from "../cluster/support.js";
import { clone, git, gitUrl } from "../marketplace/support.js";
import { filesIn } from "../operations/support.js";
import { bearer } from "../support/issuer.js";
import { modern, openStream } from "../support/wire.js";
import { DAY, MINUTE, manifest, NO_TOKENS, startCompany } from "./people.js";
import { SECRET, visitorAt, withKey } from "./serve.js";

const ALL = ["handbook", "hello", "incident"];
const STAFF = ["handbook", "hello"];
const HOUR = 60 * MINUTE;
const refreshesAt = ({ requests }) => requests.filter((path) => path === "/token").length;

test("a key outlives a restart with no secret, follows the issuer and `people`, and is stored as a hash", async () => {
  const company = await startCompany({ env: {} });
  const { signInAs, seenWith, space, provider } = company;
  const ada = await signInAs("ada");
  expect((await ada.json("visit")).visitor.canMakeKeys).toBe(true);
  const { key, ...listed } = await ada.makeKey("Claude Code");
  expect(key).toMatch(/^cuecard_[\da-f]{64}$/);
  expect(await ada.json("keys")).toEqual([listed]);
  expect(listed).toEqual({
    id: expect.any(String),
    label: "Claude Code",
    owner: { userId: "ada", email: "ada@example.com" },
    created: expect.any(String),
  });
  expect(await seenWith(key)).toEqual(ALL);
  await expect.poll(async () => (await ada.json("keys"))[0].lastUsed).toBeDefined();

  await company.first.stop();
  const second = await company.addReplica(SECRET);
  company.roles.ada = [];
  company.pass(HOUR);
  expect(await seenWith(key)).toEqual(STAFF);
  space.write("lib/cuecard.yaml", manifest(""));
  await expect.poll(() => seenWith(key)).toEqual(["hello"]);
  company.roles.ada = ["sre"];
  company.pass(20 * DAY);
  expect(await seenWith(key)).toEqual(["hello", "incident"]);

  const files = filesIn(join(space.cwd, "data/sign-in"));
  for (const file of files) expect(statSync(file).mode & 0o777).toBe(0o600);
  const stored = files.map((file) => readFileSync(file, "utf8"));
  const written = [...stored, company.first.output.stderr, second.output.stderr].join();
  expect(provider.refreshTokens).toHaveLength(3);
  for (const secret of [key.slice(-40), ...provider.refreshTokens]) expect(written).not.toContain(secret);
});

for (const place of ["a folder", "Redis"]) {
  test(`replicas that share ${place} act as one`, place === "Redis" ? needs("redis-server") : {}, async () => {
    const redis = place === "Redis" && (await ownRedis());
    const company = await startCompany({ flags: redis ? ["--redis", redis.url] : ["--data", "data"] });
    const { signInAs, seenWith, provider } = company;
    const [, plain] = await Promise.all([company.addReplica(), company.serveWithoutCatalogue()]);
    const [ada, again] = [await signInAs("ada"), await signInAs("ada")];
    const made = await Promise.all([ada, again, ada, again].map((each) => each.makeKey()));
    expect(await ada.json("keys")).toHaveLength(4);
    expect(provider.requests.filter((path) => path === "/reg")).toHaveLength(1);

    // The issuer rotates refresh tokens, and ends the sign-in if it sees one twice.
    company.roles.ada = [];
    company.pass(HOUR);
    const before = refreshesAt(provider);
    const seen = await Promise.all(made.flatMap(({ key }) => [seenWith(key), seenWith(key, plain.url)]));
    expect(seen).toEqual(Array(8).fill(STAFF));
    expect(refreshesAt(provider)).toBe(before + 1);

    const [{ id, key }, kept] = made;
    const stream = await openStream(plain.url, ...modern("subscriptions/listen", {}, bearer(key)));
    expect((await ada.post("keys/end", { id })).status).toBe(200);
    expect([await seenWith(key), await seenWith(key), await seenWith(key, plain.url)]).toEqual(
      Array(3).fill("removed"),
    );
    expect(await seenWith(kept.key)).toEqual(STAFF);

    await ada.post("sign-out", {});
    expect([(await ada.get("contents")).status, (await ada.get("contents")).status]).toEqual([401, 401]);
    expect(await again.json("keys")).toHaveLength(3);
    if (!redis) return;

    await stream.ended;
    const client = await inspector(redis);
    for (const name of await client.keys("*sign-in:owners:*")) expect(await client.pTTL(name)).toBe(-1);
    await redis.stop();
    expect(await seenWith(kept.key)).toBe(503);
  });
}

test(
  "behind nginx, a key gets its marketplace while a replica restarts",
  needs("redis-server", "nginx"),
  async ({ signal }) => {
    const ports = [await freePort(), await freePort(), await freePort()];
    const nginx = { ...untilTestEnds(await startNginx(ports)), ports };
    const company = await startCompany({ nginx, flags: ["--redis", (await ownRedis()).url] });
    await Promise.all(ports.slice(1).map((port) => company.addReplica(SECRET, port)));
    const ada = await company.signInAs("ada");
    const { id, key } = await ada.makeKey();
    const marketplace = gitUrl(nginx.url, "claude", key);
    expect((await clone(marketplace)).text).toContain("Page the lead");

    company.roles.ada = [];
    company.pass(HOUR);
    let isBack = false;
    const restarted = company.first
      .stop()
      .then(() => company.addReplica(SECRET, ports[0]))
      .finally(() => {
        isBack = true;
      });
    const heads = new Set();
    do {
      const { stdout, stderr } = await git(company.space.cwd, "ls-remote", marketplace, "HEAD");
      heads.add(stdout || stderr);
    } while (!isBack && !signal.aborted);
    await restarted;
    const { text, commit } = await clone(marketplace);
    expect([...heads]).toEqual([`${commit}\tHEAD`]);
    expect([text.includes("The handbook"), text.includes("Page the lead")]).toEqual([true, false]);

    await ada.post("keys/end", { id });
    expect((await clone(marketplace)).text).not.toMatch(/Hello|handbook/);
  },
);

test("sync empties a laptop whose key has been ended", async () => {
  const { signInAs, url } = await startCompany();
  const ada = await signInAs("ada");
  const { id, key } = await ada.makeKey();
  const { run, home } = machine();
  const hasCommands = async () => {
    await run(["sync", `${url}mcp`, "--for", "claude"], { CUECARD_TOKEN: key });
    return existsSync(join(home, ".claude/commands/incident.md"));
  };
  expect(await hasCommands()).toBe(true);
  await ada.post("keys/end", { id });
  expect(await hasCommands()).toBe(false);
});

test("only its owner and the admins list and end a key, and no key makes one or has an admin's rights", async () => {
  const keyFile = join(workspace().cwd, "keys.json");
  const namesake = await addKey(keyFile, "ada");
  const { signInAs, seenWith, call, url } = await startCompany({ flags: ["--data", "data", "--keys", keyFile] });
  const [ada, bob, root] = [await signInAs("ada"), await signInAs("bob"), await signInAs("root")];
  const [adas, roots] = [await ada.makeKey(), await root.makeKey()];

  expect((await root.get("status")).status).toBe(200);
  expect((await call(roots.key, "cuecard/status")).json.error.message).toContain("Only an admin");
  const withoutRights = [bob, await signInAs("claimant")];
  for (const key of [namesake, adas.key, roots.key]) {
    const visitor = await withKey(url, key);
    expect((await visitor.json("visit")).visitor).toMatchObject({ isAdmin: false, canMakeKeys: false });
    expect((await visitor.post("keys", { label: "Another" })).status).toBe(403);
    withoutRights.push(visitor);
  }
  for (const visitor of withoutRights) {
    expect(await visitor.json("keys")).toEqual([]);
    expect((await visitor.get("keys", { all: "true" })).status).toBe(403);
    expect((await visitor.post("keys/end", { id: adas.id })).status).toBe(404);
  }
  expect((await visitorAt(url).post("keys", { label: "Mine" }, bearer(adas.key))).status).toBe(401);
  for (const label of ["", "a\nb", "x".repeat(101), 7]) expect((await ada.post("keys", { label })).status).toBe(400);
  for (const id of ["../secrets/own", "", 7]) expect((await root.post("keys/end", { id })).status).toBe(404);

  const altered = fc
    .tuple(fc.nat(adas.key.length - 1), fc.constantFrom("", "a", "0", "/", "."))
    .map(([at, text]) => adas.key.slice(0, at) + text + adas.key.slice(at + 1))
    .filter((key) => key !== adas.key);
  const isUnknown = fc.asyncProperty(altered, async (key) => (await seenWith(key)) === 401);
  await fc.assert(isUnknown, { seed: 1, numRuns: 40, examples: [[roots.key.slice(0, 28) + adas.key.slice(28)]] });

  expect((await root.json("keys", { all: "true" })).map(({ owner }) => owner.userId)).toEqual(["root", "ada"]);
  expect((await root.post("keys/end", { id: adas.id })).status).toBe(200);
  expect([await seenWith(adas.key), await ada.json("keys")]).toEqual(["removed", []]);
  await signInAs("ada");
  expect(await seenWith(adas.key)).toBe("removed");
});

test("a key follows its owner's account and address, and rides out an outage only for the hour", async () => {
  const company = await startCompany();
  const { signInAs, seenWith, pass, provider } = company;
  const [ada, bob] = [await (await signInAs("ada")).makeKey(), await (await signInAs("bob")).makeKey()];
  delete company.accounts.bob;
  pass(HOUR);
  expect([await seenWith(ada.key), await seenWith(bob.key)]).toEqual([ALL, 401]);
  for (const [email, seen] of [
    ["ada@elsewhere.example", ["hello", "incident"]],
    ["ada@example.com", ALL],
  ]) {
    company.accounts.ada.email = email;
    pass(HOUR);
    expect(await seenWith(ada.key)).toEqual(seen);
  }

  provider.isDown = true;
  pass(45 * MINUTE);
  expect(await seenWith(ada.key)).toEqual(ALL);
  pass(15 * MINUTE);
  expect([await seenWith(ada.key), await seenWith(bob.key)]).toEqual([503, 401]);
  provider.isDown = false;
  pass(MINUTE);
  expect(await seenWith(ada.key)).toEqual(ALL);
});

test("with no refresh token, a key lasts seven days from the last sign-in", async () => {
  const { signInAs, seenWith, pass } = await startCompany({ provider: () => ({ scopes: ["openid", "prompts"] }) });
  const { key, expires, created } = await (await signInAs("ada")).makeKey();
  expect(Math.round((Date.parse(expires) - Date.parse(created)) / DAY)).toBe(7);
  pass(6 * DAY);
  await signInAs("ada");
  pass(7 * DAY - HOUR);
  expect(await seenWith(key)).toEqual(ALL);
  pass(HOUR);
  expect(await seenWith(key)).toBe(401);
});

test("a client that an administrator has registered asks for consent only where the refresh token needs it", async () => {
  const grants = ["authorization_code", "refresh_token"];
  const provider = (url) => ({
    registration: false,
    clients: [
      { client_id: "pages", client_secret: "hush", grant_types: grants, redirect_uris: [`${url}catalogue/callback`] },
    ],
  });
  const flags = ["--data", "data", "--catalogue-client-id", "pages"];
  const company = await startCompany({ provider, flags, env: { CUECARD_CATALOGUE_CLIENT_SECRET: "hush" } });
  const ada = await company.signInAs("ada");
  expect(ada.trips.map(({ prompt }) => prompt)).toEqual([undefined, "consent"]);
  expect((await ada.makeKey()).expires).toBeUndefined();
  expect((await company.signInAs("ada")).trips.map(({ prompt }) => prompt)).toEqual([undefined]);
});

describe.each(Object.keys(NO_TOKENS))("an issuer that %s the wish for a token for this server", (way) => {
  test("admits only those whom `people` names", async () => {
    const company = await startCompany({ provider: () => NO_TOKENS[way] });
    const { signInAs, seenWith, space } = company;
    for (const login of ["stranger", "claimant"]) {
      const visitor = await signInAs(login);
      expect(visitor.location).toBe("../?failed=unnamed");
      expect((await visitor.post("keys", { label: "Mine" })).status).toBe(401);
    }
    expect((await (await signInAs("root")).json("visit")).visitor.isAdmin).toBe(true);

    const ada = await signInAs("ada");
    const { key } = await ada.makeKey();
    expect([await ada.names(), await seenWith(key)]).toEqual([ALL, ALL]);
    company.roles.ada = [];
    company.pass(HOUR);
    expect(await seenWith(key)).toEqual(STAFF);

    const again = await signInAs("ada");
    space.write("lib/cuecard.yaml", manifest("bob@example.com: []"));
    await expect.poll(() => seenWith(key)).toBe("removed");
    expect((await again.get("contents")).status).toBe(401);
    expect(await (await signInAs("bob")).names()).toEqual(["hello"]);
  });
});

test("a manifest that cannot be read empties nobody's laptop", async () => {
  const company = await startCompany({ provider: () => NO_TOKENS.ignores });
  const { key } = await (await company.signInAs("ada")).makeKey();
  company.space.write("lib/cuecard.yaml", "people: [");
  await company.first.until(/cuecard\.yaml/);
  await expect
    .poll(
      async () =>
        (await fetch(`${company.url}hosts/claude.git/info/refs?service=git-upload-pack`, { headers: bearer(key) }))
          .status,
    )
    .toBe(503);
  expect(await company.seenWith(key)).not.toBe("removed");
});

test("with no folder and no Redis there are no keys, and the issuer is asked for no refresh token", async () => {
  const ada = await (await startCompany({ flags: [] })).signInAs("ada");
  expect(ada.trips.map(({ scope, prompt }) => [scope, prompt])).toEqual([["openid profile email", undefined]]);
  expect((await ada.json("visit")).visitor.canMakeKeys).toBe(false);
  expect(await (await ada.post("keys", { label: "Mine" })).text()).toContain("--data");
});
