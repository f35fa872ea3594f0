import { execFile, spawn } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { overHttp, overStdio, watch } from "../cli/run.js";
import { ROOT } from "../support/typescript.js";

const scratch = mkdtempSync(join(tmpdir(), "cuecard-package-"));
const repository = join(scratch, "cuecard.git");
const tarball = () =>
  join(
    scratch,
    readdirSync(scratch).find((name) => name.endsWith(".tgz")),
  );
const tool = (name: string) => join(import.meta.dirname, "node_modules/.bin", name);

/** Resolves to what a program prints, and rejects with it if the program fails. */
async function run(cwd: string, command: string, ...args: string[]) {
  const { stdout } = await promisify(execFile)(command, args, { cwd }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

beforeAll(async () => {
  await run(ROOT, "npm", "pack", "--pack-destination", scratch);
  // A repository of its own holds the working tree as it is, committed or not.
  const git = (...args: string[]) => run(ROOT, "git", `--git-dir=${repository}`, `--work-tree=${ROOT}`, ...args);
  await run(scratch, "git", "init", "--bare", repository);
  await git("add", "--all");
  await git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--no-gpg-sign", "-m", "Test");
});

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test("publint has nothing to say", async () => {
  expect(await run(scratch, tool("publint"), "run", tarball(), "--strict")).toContain("All good");
});

test("Are the Types Wrong finds no problem", async () => {
  expect(await run(scratch, tool("attw"), tarball(), "--profile", "esm-only")).toContain("cuecard/testing");
});

describe.each([
  ["npm pack", tarball],
  ["a git URL", () => `git+${pathToFileURL(repository)}`],
])("installed from %s", (source, specifier) => {
  const app = join(scratch, `from ${source}`);
  const cuecard = join(app, "node_modules/.bin/cuecard");
  let settings: string;

  beforeAll(async () => {
    mkdirSync(app);
    writeFileSync(join(app, "package.json"), '{ "name": "app", "private": true, "type": "module" }');
    copyFileSync(join(import.meta.dirname, "consumer.ts"), join(app, "server.ts"));
    await run(app, "npm", "install", "--engine-strict", "--allow-git=root", "--no-audit", specifier(), "zod");
    settings = await run(app, "npx", "--no-install", "cuecard", "init");
  });

  test("it takes at most 30 MiB and 35 packages, with Zod", async () => {
    const mebibytes = Number.parseInt(await run(app, "du", "-sk", "node_modules"), 10) / 1024;
    const packages = JSON.parse(await run(app, "npm", "query", ":root *")).length;
    console.log(`From ${source}: ${mebibytes.toFixed(1)} MiB, ${packages} packages`);
    expect(mebibytes).toBeLessThanOrEqual(30);
    expect(packages).toBeLessThanOrEqual(35);
  });

  test("it serves a folder over stdio, with the settings that init prints", async () => {
    const { servers } = JSON.parse(/^\{\n {2}"servers".*?^\}/ms.exec(settings)[0]);
    const client = await overStdio({ ...servers.prompts, cwd: scratch });
    const { messages } = await client.getPrompt({ name: "review", arguments: { focus: "style" } });
    expect(messages[0].content.text).toContain("a focus on style");
  });

  test("it serves a TypeScript module over HTTP", async () => {
    const running = watch(spawn(cuecard, ["serve", "server.ts", "--port", "0"], { cwd: app }));
    const client = await overHttp(await running.until(/http:\/\/\S+\/mcp/));
    const { messages } = await client.getPrompt({ name: "typed", arguments: { language: "go" } });
    expect(messages[0].content.text).toBe("GO at 2.0");
  });

  test.each(["prompts", "server.ts"])("it runs the playground on %s", async (target) => {
    const running = watch(spawn(cuecard, ["dev", target, "--port", "0", "--no-open"], { cwd: app }));
    const origin = await running.until(/http:\/\/[\w.]+:\d+/);
    const page = await (await fetch(origin)).text();
    const assets = [...page.matchAll(/(?:src|href)="([^"]+\.(?:js|css))"/g)].map(([, path]) => new URL(path, origin));
    expect(assets).not.toEqual([]);
    for (const asset of assets) {
      expect((await fetch(asset)).headers.get("content-type")).toMatch(/javascript|css/);
    }
    const { prompts } = await (await overHttp(`${origin}/mcp`)).listPrompts();
    expect(prompts.map(({ name }) => name)).toContain("review");
  });

  test("--redis says what to install", async () => {
    const env = { ...process.env, CUECARD_SECRET: "a secret that is long enough to be safe" };
    const args = ["serve", "prompts", "--port", "0", "--redis", "redis://127.0.0.1:1"];
    const { code, stderr } = await watch(spawn(cuecard, args, { cwd: app, env })).ended;
    expect(code).toBe(1);
    expect(stderr).toMatch(/^error: .*npm install @redis\/client.*\n$/);
  });

  describe.each([
    ["the newest TypeScript", join(ROOT, "node_modules/.bin/tsc")],
    ["TypeScript 5", tool("tsc")],
  ])("with %s", (_, tsc) => {
    const node = {
      module: "NodeNext",
      lib: ["ES2023"],
      types: ["node"],
      typeRoots: [join(ROOT, "node_modules/@types")],
    };

    test.each([
      ["for Node", node],
      ["for Node, with skipLibCheck", { ...node, skipLibCheck: true }],
      [
        "for a bundler, without Node's types",
        { module: "Preserve", lib: ["ES2023", "DOM", "DOM.Iterable"], types: [] },
      ],
    ])("it type-checks in a strict project %s", async (_, options) => {
      const strict = { strict: true, exactOptionalPropertyTypes: true, noUncheckedIndexedAccess: true };
      const compilerOptions = { target: "ES2023", declaration: true, noEmit: true, ...strict, ...options };
      writeFileSync(join(app, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["server.ts"] }));
      expect(await run(app, tsc)).toBe("");
    });
  });
});
