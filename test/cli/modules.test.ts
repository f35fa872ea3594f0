import { cpSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadedBy } from "../support/loaded.js";
import { ROOT } from "../support/typescript.js";
import { project, workspace } from "./run.js";
import { hello, library, moduleWith } from "./samples.js";

const exported = `${hello}\nexport default server;`;

test.each(["s.js", "s.mjs", "s.ts", "s.mts", "s.cts"])("loads %s", async (name) => {
  const result = await project({ [name]: moduleWith(`z.string();\n${exported}`) }).run(["get", name, "hello"]);
  expect(result).toEqual({ code: 0, stdout: "Hello", stderr: "" });
});

test.each(["module.exports = server", "exports.default = server"])("loads CommonJS that ends in %s", async (end) => {
  const source = `const server = new (require("cuecard").MCPServer)({ name: "s", version: "1" });\n${hello}\n${end};`;
  expect((await project({ "s.cjs": source }).run(["get", "s.cjs", "hello"])).stdout).toBe("Hello");
});

test("TypeScript may use enums, top-level await, path aliases and a folder of prompts", async () => {
  const { run } = project({
    ...library,
    "tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["./lib/*"] } } }',
    "lib/tone.ts": 'export enum Tone { Dry = "dry" }',
    "lib/twice.ts": "export const twice = (n: number): number => n * 2;",
    "s.ts": moduleWith(`import { loadPrompts } from "cuecard/files";
import { Tone } from "./lib/tone.js";
import { twice } from "@/twice";
await loadPrompts(server, "prompts");
server.prompt({ name: "typed", schema: z.object({ n: z.number() }) }, ({ n }) => \`\${Tone.Dry} \${twice(n)}\`);
server.prompt({ name: "refuse" }, () => { throw new cuecard.MCPError("Not today"); });
export default server;`),
  });
  expect((await run(["get", "s.ts", "typed", "n=21"])).stdout).toBe("dry 42");
  expect((await run(["get", "s.ts", "explain", "input=it"])).stdout).toBe("Explain it");
  expect((await run(["get", "s.ts", "refuse"])).stderr).toBe("error: Not today\n");
});

test.each(["s.mjs", "s.ts"])("%s loads where the package is not installed", async (name) => {
  const source = moduleWith(exported);
  expect((await workspace({ [name]: source }).run(["get", name, "hello"])).stdout).toBe("Hello");
});

test.each(["s.mjs", "s.ts"])("%s is run by the copy of the package that it imports", async (name) => {
  const body = 'export default server.prompt({ name: "refuse" }, () => { throw new cuecard.MCPError("Not today"); });';
  const { cwd, run } = workspace({ [name]: moduleWith(body) });
  const packages = join(cwd, "node_modules");
  mkdirSync(packages);
  for (const entry of readdirSync(join(ROOT, "node_modules")).filter((entry) => !entry.startsWith("."))) {
    symlinkSync(join(ROOT, "node_modules", entry), join(packages, entry), "junction");
  }
  for (const entry of ["package.json", "dist"]) {
    cpSync(join(ROOT, entry), join(packages, "cuecard", entry), { recursive: true });
  }
  expect(await run(["get", name, "refuse"])).toEqual({ code: 1, stdout: "", stderr: "error: Not today\n" });
});

test("a module that has called its own server can still be served", async () => {
  const body = `await (await import("cuecard/testing")).connect(server).listPrompts();\n${exported}`;
  const client = await project({ "s.js": moduleWith(body) }).serveStdio(["s.js"]);
  expect((await client.listPrompts()).prompts).toHaveLength(1);
});

test("what a module prints goes to stderr, and its timers hold nothing up", async () => {
  const body = `console.log("at import");
process.stdout.write("raw\\n");
setInterval(() => {}, 1000);
server.onClose(() => console.log("closed"));
export default server.prompt({ name: "hello" }, () => (console.log("in handler"), "Hello"));`;
  const result = await project({ "s.js": moduleWith(body) }).run(["get", "s.js", "hello"]);
  expect(result).toEqual({ code: 0, stdout: "Hello", stderr: "at import\nraw\nin handler\nclosed\n" });
});

test.each([
  ["s.js", "await server.listen(0);"],
  ["s.ts", "await server.stdio();"],
  ["s.js", "server.stdio();\nexport default server;"],
  ["s.js", "setTimeout(() => server.stdio());\nexport default server;"],
])("%s with `%s` is served once, as the command says", async (name, start) => {
  const running = project({ [name]: moduleWith(`${start}\n${hello}`) }).start(["serve", name]);
  await running.until(/Skipped the module's own/);
  const initialize = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "t", version: "1" } };
  const requests = [
    { jsonrpc: "2.0", id: 1, method: "initialize", params: initialize },
    { jsonrpc: "2.0", id: 2, method: "prompts/get", params: { name: "hello" } },
  ];
  running.child.stdin.end(requests.map((request) => `${JSON.stringify(request)}\n`).join(""));
  const { code, stdout } = await running.ended;
  const answers = stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(code).toBe(0);
  expect(answers.map(({ id }) => id)).toEqual([1, 2]);
  expect(answers[1].result.messages[0].content.text).toBe("Hello");
});

test.each([
  ["s.js", "export { server };", /s\.js:1: The module has no default export/],
  ["s.ts", "export { server };", /s\.ts:1: The module has no default export/],
  ["s.js", "export default 7;", /not an MCPServer/],
  ["s.js", "const = 1;", /s\.js:4: Unexpected token/],
  ["s.ts", "const = 1;", /s\.ts:4: .*Unexpected token/],
  ["s.js", 'throw new Error("No database");', /s\.js:4: No database/],
  ["s.ts", 'interface A {\n  a: 1;\n}\nthrow new Error("No database");', /s\.ts:7: No database/],
  ["s.js", `${hello}\n${hello}`, /s\.js:5: .*hello/],
  ["s.js", 'import "not-installed";', /s\.js:1: .*not-installed/],
  ["s.ts", 'import "./broken.js";', /broken\.ts:2: Broken/],
  ["s.js", 'import "./unparsable.js";', /unparsable\.js:2: Unexpected token/],
  ["s.js", "await new Promise(() => {});", /can never happen/],
  ["s.js", 'import { nothing } from "cuecard";', /s\.js:4: .*nothing/],
])("%s with `%s` fails with one line", async (name, body, message) => {
  const { run } = project({
    [name]: moduleWith(body),
    "unparsable.js": "\nconst = 1;",
    "broken.ts": '\nthrow new Error("Broken");',
  });
  const { code, stdout, stderr } = await run(["list", name]);
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  expect(stderr).toMatch(/^error: .*\n$/);
  expect(stderr).toMatch(message);
});

test.each([
  ["--help", /^(?!(?:commander|hono|js-base64|leven|quick-lru)$)/],
  ["list s.js", /jiti|liquidjs|ignore|yaml|jose|redis/],
  ["list prompts", /jiti|ignore|jose|redis/],
])("`%s` loads no library that it has no use for", async (line, unwanted) => {
  const { run } = project({ ...library, "s.js": moduleWith(exported) });
  const { packages } = await loadedBy((env) => run(line.split(" "), { env }));
  expect(packages).toContain("commander");
  expect(packages.filter((name) => unwanted.test(name))).toEqual([]);
});
