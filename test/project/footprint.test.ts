import { execFile, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { workspace } from "../cli/run.js";
import { fixturePath } from "../support/clients.js";
import { loadedBy } from "../support/loaded.js";
import { ROOT } from "../support/typescript.js";

const MEBIBYTE = 2 ** 20;

async function footprintOf(work) {
  const { stderr } = await promisify(execFile)(process.execPath, [
    "--expose-gc",
    "--no-warnings",
    fixturePath("footprint.js"),
    work,
  ]);
  return JSON.parse(stderr);
}

/** Each takes a millisecond or more to load. The last is behind `fetch`, `Request`, `Response` and `Headers`. */
const COSTLY = /^node:(?:child_process|crypto|https?|tls|worker_threads|zlib|internal\/deps\/undici\/undici)$/;
const FIRST_LIST = [
  { id: 1, method: "initialize", params: { protocolVersion: "2025-11-25", clientInfo: { name: "a" } } },
  { method: "notifications/initialized" },
  { id: 2, method: "prompts/list" },
]
  .map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`)
  .join("");

/** What a process has loaded to list its prompts over stdio. */
function loadedForList(args, cwd, more = {}) {
  return loadedBy((env) => {
    const { stdout } = spawnSync(process.execPath, args, {
      cwd,
      env: { ...env, ...more },
      input: FIRST_LIST,
      encoding: "utf8",
    });
    expect(stdout).toContain('"name":"review"');
  });
}

test("a stdio server loads nothing for HTTP, OAuth, files or the command", async () => {
  const script = `import { MCPServer } from "cuecard";
    await new MCPServer({ name: "a", version: "1" }).prompt({ name: "review" }, () => "").stdio();`;
  const { chunks, packages, nodeModules } = await loadedForList(["--input-type=module", "-e", script], ROOT);
  expect(chunks).toEqual(["core", "index"]);
  expect(packages).toEqual(["hono", "js-base64", "leven", "quick-lru"]);
  expect(nodeModules.filter((name) => COSTLY.test(name))).toEqual([]);
});

// Every session of every host pays for these. Bring in a feature with `import()`, where it is first used.
test("serve loads only what the starter library's first list needs", async () => {
  const { cwd, run } = workspace();
  await run(["init"]);
  const start = () => loadedForList([join(ROOT, "dist/cli.js"), "serve", "prompts"], cwd, { XDG_CACHE_HOME: cwd });
  const [first, loaded] = [await start(), await start()];
  // Only a start that has a template to compile loads LiquidJS.
  expect(first.packages.filter((name) => !loaded.packages.includes(name))).toEqual(["liquidjs"]);
  const unneeded =
    /^src\/(?:operations|\w+\/(?:catalogue|client|review|releases|storage|sync|testing|transport\/http|cli\/(?:dev|module|sync)))\//;

  // On a slow machine, the watcher can start before the process has ended.
  const chunks = loaded.chunks.filter((name) => name !== "watcher");
  expect(chunks).toEqual(["cli", "command", "core", "files", "rolldown-runtime"]);
  expect(loaded.packages).toEqual(["commander", "hono", "js-base64", "js-yaml", "leven", "quick-lru"]);
  // Commander imports the first, and the cache of compiled files the second.
  expect(loaded.nodeModules.filter((name) => COSTLY.test(name)).sort()).toEqual(["node:child_process", "node:crypto"]);
  expect(loaded.sources).toContain("src/apps/cli/commands/serve.ts");
  expect(loaded.sources.filter((path) => unneeded.test(path))).toEqual([]);
  expect(loaded.size).toBeLessThan(800_000);
});

test("the command loads each of Node's modules that serve's chunks import, before it has those compiled whole", () => {
  const read = (path: string) => readFileSync(join(ROOT, "dist", path), "utf8");
  const main = read("cli.js");
  const chunks = new Set(main.match(/(?<=import\("\.\/chunks\/)[^"]+/g));
  const imported = new Set<string>();
  for (const chunk of chunks) {
    for (const [, path] of read(`chunks/${chunk}`).matchAll(/^import .*"(.+)";$/gm)) {
      if (path.startsWith("./")) chunks.add(path.slice(2));
      else imported.add(path.replace("node:", ""));
    }
  }
  expect([...imported].sort()).toEqual(JSON.parse(/NODE_MODULES = (\[[^\]]*\])/.exec(main)[1]));
});

test("the licence of each library in the bundle is shipped", () => {
  const notices = readFileSync(join(ROOT, "dist/THIRD-PARTY-NOTICES.txt"), "utf8");
  for (const name of ["commander", "hono", "js-base64", "js-yaml", "leven", "quick-lru"]) {
    expect(notices).toMatch(new RegExp(`^${name} [\\d.]+\\n\\n[^]{0,200}Copyright`, "m"));
  }
});

test("a bundled library that parses other people's files is a dependency at that very version, for `npm audit`", () => {
  const manifest = (folder) => JSON.parse(readFileSync(join(ROOT, folder, "package.json"), "utf8"));
  for (const name of ["js-yaml", "liquidjs", "marked"]) {
    expect(manifest(".").dependencies[name], name).toBe(manifest(`node_modules/${name}`).version);
  }
});

test("100,000 handshakes that are never ended leave nothing behind", async () => {
  expect(await footprintOf("handshakes")).toBeLessThan(2 * MEBIBYTE);
}, 180_000);

test("a reading of a library does not keep those before it", async () => {
  expect(await footprintOf("reloads")).toBeLessThan(4 * MEBIBYTE);
});

test("a 64 MiB body is not kept", async () => {
  expect(await footprintOf("flood")).toBeLessThan(4 * MEBIBYTE);
});
