import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { addKey, removeKey } from "cuecard/keys";
import { expect, test } from "vitest";
import { overHttp, workspace } from "./run.js";

const storedIn = (path) => JSON.parse(readFileSync(path, "utf8"));

test("a key is printed once, kept as a hash for the owner alone, listed and removed", async () => {
  const { cwd, run } = workspace();
  const keys = (...args) => run(["keys", ...args, "--keys", "keys.json"]);
  const added = await keys("add", "ci", "--roles", "engineer,sre");
  expect([added.code, added.stdout]).toEqual([0, expect.stringMatching(/^cuecard_[\da-f]{64}\n$/)]);

  const path = join(cwd, "keys.json");
  const sha256 = createHash("sha256").update(added.stdout.trim()).digest("hex");
  const record = { name: "ci", roles: ["engineer", "sre"], permissions: [], created: expect.any(String) };
  expect(storedIn(path)).toEqual({ version: 1, keys: [{ ...record, sha256 }] });
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect((await keys("list")).stdout).toMatch(/^ci +\d{4}-\d\d-\d\d +engineer,sre$/m);
  expect(JSON.parse((await keys("list", "--json")).stdout)).toEqual([record]);

  expect(await keys("add", "ci")).toEqual({ code: 1, stdout: "", stderr: expect.stringContaining("already a key") });
  expect((await keys("remove", "ci")).code).toBe(0);
  expect(storedIn(path)).toEqual({
    version: 1,
    keys: [],
    removed: [{ name: "ci", removed: expect.any(String), sha256 }],
  });
});

test("writers at the same time lose nothing, also through a link", async () => {
  const { cwd, runApart } = workspace();
  const [path, link] = [join(cwd, "keys.json"), join(cwd, "link.json")];
  await addKey(path, "old");
  symlinkSync(path, link);
  await Promise.all([
    ...["a", "b", "c"].map((name) => runApart(["keys", "add", name], { env: { CUECARD_KEYS: path } })),
    ...["d", "e", "f"].map((name) => addKey(link, name)),
    removeKey(path, "old"),
  ]);
  expect(
    storedIn(path)
      .keys.map(({ name }) => name)
      .sort(),
  ).toEqual([..."abcdef"]);
  expect(readdirSync(cwd).sort()).toEqual(["keys.json", "link.json"]);
});

test.each([
  ['{ "version": 1, "keys": [', "is damaged"],
  ['{ "version": 1, "keys": [{ "name": "a", "roles": "sre" }] }', "is damaged"],
  ['{ "version": 1, "name": "another program\'s file" }', "is damaged"],
  ['{ "version": 2, "keys": [] }', "newer Cuecard"],
])("the file %s is not written over", async (text, reason) => {
  const path = join(workspace({ "keys.json": text }).cwd, "keys.json");
  await expect(addKey(path, "ci")).rejects.toThrow(reason);
  expect(readFileSync(path, "utf8")).toBe(text);
});

test("a mistake is named", async () => {
  const path = join(workspace().cwd, "keys.json");
  await expect(removeKey(path, "deploy")).rejects.toThrow("There is no key file");
  await expect(addKey(path, "a\nb")).rejects.toThrow("A key's name");
  await expect(addKey(path, "deploy", { role: ["sre"] })).rejects.toThrow("Did you mean 'roles'");
  await addKey(path, "deploy");
  await expect(removeKey(path, "depoly")).rejects.toThrow("Did you mean 'deploy'");
});

test("serve --keys takes them, for a real client and for the command", async () => {
  const { cwd, run, serveHttp } = workspace({ "prompts/incident.md": "---\nroles: [sre]\n---\nPage the lead" });
  const key = await addKey(join(cwd, "keys.json"), "ci", { roles: ["sre"] });
  const { url, output } = await serveHttp(["prompts", "--public", "--keys", "keys.json"]);
  expect((await (await overHttp(url, { authorization: `Bearer ${key}` })).listPrompts()).prompts).toHaveLength(1);
  await expect(overHttp(url)).rejects.toMatchObject({ code: 401 });
  expect((await run(["get", url, "incident"], { env: { CUECARD_TOKEN: key } })).stdout).toContain("Page the lead");
  expect(output.stderr).not.toContain("warning");

  const missing = await run(["serve", "prompts", "--port", "0", "--keys", "other.json"]);
  expect([missing.code, missing.stderr]).toEqual([1, expect.stringContaining("There is no key file 'other.json'")]);
});

test("the server warns of a key whose role is misspelt", async () => {
  const manifest = "roles: [security]\nsources: { team: { path: team, public: true } }";
  const { cwd, serveHttp } = workspace({ "lib/cuecard.yaml": manifest, "lib/team/a.md": "A" });
  await addKey(join(cwd, "keys.json"), "ada", { roles: ["secuirty"] });
  expect((await serveHttp(["lib", "--keys", "keys.json"])).output.stderr).toMatch(/'ada'.*'secuirty'.*'security'/);
});
