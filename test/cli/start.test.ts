// What `serve` keeps between starts is only a memo.

import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, renameSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { edited, firstTree, sampleRuns, writeTree } from "../access/trees.js";
import { folderWith, md, write } from "../files/support.js";
import { fewOrAll } from "../support/seeds.js";
import { ROOT } from "../support/typescript.js";

const NAMES = ["a", "open.a", "open.b", "open.c", "open.pdf", "kit.ship"];
const REQUESTS = [
  { method: "initialize", params: { protocolVersion: "2025-11-25", clientInfo: { name: "a" } } },
  ...["prompts/list", "resources/list", "skills/list"].map((method) => ({ method })),
  ...NAMES.map((name) => ({ method: "prompts/get", params: { name } })),
];
const input = REQUESTS.map((request, id) => `${JSON.stringify({ jsonrpc: "2.0", id, ...request })}\n`).join("");

/** All that a start answers and logs. */
function start(folder: string, data: string, installation = ROOT) {
  const args = [join(installation, "dist/cli.js"), "serve", folder, "--no-watch", "--roles", "hr", "--data", data];
  const { stdout, stderr } = spawnSync(process.execPath, args, { input, encoding: "utf8" });
  return { answers: stdout.split("\n").sort(), stderr };
}

const cacheIn = (data: string) => join(data, "compiled", readdirSync(join(data, "compiled"))[0]);

test("a warm start equals a cold one, after any edits", () => {
  const [folder, data] = [folderWith({}), folderWith({})];
  let tree = firstTree();
  writeTree(folder, tree);
  expect(start(folder, data).answers.join()).toContain("«open/_partials/p.md@0»");
  for (const { edits } of sampleRuns(1, fewOrAll(2, 7)).flat()) {
    const next = edited(tree, edits, firstTree());
    writeTree(folder, next, tree);
    tree = next;
    expect(start(folder, data), JSON.stringify(tree)).toEqual(start(folder, folderWith({})));
  }
}, 300_000);

test.each([
  ["a.md", md("roles: [qa]\narguments: { x: {} }", '{% render "p" %}')],
  ["_partials/p.md", "{{ y }}"],
])("and after one to %s that keeps its size and its time", (path, text) => {
  const files = { "a.md": md("roles: [hr]\narguments: { x: {} }", '{% render "p" %}'), "_partials/p.md": "{{ x }}" };
  const [folder, data] = [folderWith(files), folderWith({})];
  utimesSync(join(folder, path), 1, 1);
  expect(start(folder, data).answers.join()).toContain('"name":"a"');
  write(folder, { [path]: text });
  utimesSync(join(folder, path), 1, 1);
  expect(start(folder, data).answers.join()).not.toContain('"name":"a"');
});

test("only its user can read the cache, and one that is damaged or cannot be written changes nothing", () => {
  const [folder, data] = [folderWith({ "a.md": md("description: First", "Text") }), folderWith({})];
  const cold = start(folder, data);
  expect([join(data, "compiled"), cacheIn(data)].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  writeFileSync(cacheIn(data), readFileSync(cacheIn(data), "latin1").replace("First", "Wrong"), "latin1");
  expect(start(folder, data)).toEqual(cold);
  expect(start(folder, folderWith({ compiled: "A file in the folder's place" }))).toEqual(cold);
});

test("a failure that passes is not remembered", () => {
  const [folder, data] = [folderWith({ "a.md": md("arguments: { x: {} }", "{{ x }}") }), folderWith({})];
  const installation = folderWith({ node_modules: { link: join(ROOT, "node_modules") } });
  for (const path of ["package.json", "dist"]) {
    cpSync(join(ROOT, path), join(installation, path), { recursive: true });
  }
  const chunks = join(installation, "dist/chunks");
  const liquid = join(
    chunks,
    readdirSync(chunks).find((name) => name.startsWith("liquid-")),
  );

  renameSync(liquid, `${liquid}.away`);
  expect(start(folder, data, installation).stderr).toContain("Serving 0 prompts");
  renameSync(`${liquid}.away`, liquid);
  expect(start(folder, data, installation).stderr).toContain("Serving 1 prompt");
});
