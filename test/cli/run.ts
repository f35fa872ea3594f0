import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { afterAll, onTestFinished } from "vitest";
import { ROOT } from "../support/typescript.js";
import { SCRIPT, startInProcess, type Variables } from "./in-process.js";
import { follow } from "./output.js";

type Files = Record<string, string | Uint8Array>;
interface RunOptions {
  input?: string;
  env?: Variables;
}

/** A server goes on, a module stays loaded, and Node reads some variables only when it starts. */
function needsProcess(args: string[], env: Variables = {}) {
  const isServer = ["serve", "dev"].includes(args[0]) && !args.includes("--help");
  const hasModule = args.some((arg) => /\.[cm]?[jt]s$/.test(arg));
  return (
    isServer || hasModule || Object.keys(env).some((name) => env[name] && /^NODE_|^LC_|^HTTPS?_PROXY$/i.test(name))
  );
}

/** A `cleanUp` for what the tests of a file share. Call it at the top of the file. */
export function untilFileEnds() {
  const steps = [];
  afterAll(async () => {
    for (const step of steps.reverse()) await step();
  });
  return (step) => void steps.push(step);
}

/** A temporary folder that holds `files`, and ways to run the command in it. */
export function workspace(files: Files = {}, cleanUp = onTestFinished) {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), "cuecard-")));
  cleanUp(() => rmSync(cwd, { recursive: true, force: true }));

  function write(name: string, content: Files[string]) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), content);
  }
  for (const [name, content] of Object.entries(files)) write(name, content);

  function start(args: string[], env = {}) {
    return watch(spawn(process.execPath, [SCRIPT, ...args], { cwd, env: { ...process.env, ...env } }), cleanUp);
  }

  /** For a test of the process itself: its pipes, its memory, or several at once. */
  function runApart(args: string[], { input, env }: RunOptions = {}) {
    const running = start(args, env);
    running.child.stdin.end(input);
    return running.ended;
  }

  return {
    cwd,
    write,
    start,
    runApart,

    /** Runs in the test's own process, where it can. */
    run(args: string[], options: RunOptions = {}) {
      return needsProcess(args, options.env)
        ? runApart(args, options)
        : startInProcess(args, { cwd, ...options }).ended;
    },

    /** Runs on a real pseudo-terminal, which carries stdout and stderr together. */
    async runOnTerminal(args: string[], { columns = 80, env = {} } = {}) {
      const line = [process.execPath, SCRIPT, ...args].map((word) => `'${word}'`).join(" ");
      const child = spawn("script", ["-qec", `stty cols ${columns} rows 24; ${line}`, "/dev/null"], {
        cwd,
        env: { PATH: process.env.PATH, TERM: "xterm-256color", ...env },
      });
      return (await watch(child).ended).stdout.replaceAll("\r\n", "\n");
    },

    async serveHttp(args: string[], env = {}) {
      const running = start(["serve", ...args, "--port", "0"], env);
      return { ...running, url: await running.until(/http:\/\/\S+\/mcp/) };
    },

    serveStdio(args: string[], capabilities = {}) {
      return overStdio({ command: process.execPath, args: [SCRIPT, "serve", ...args], cwd }, capabilities);
    },
  };
}

/** A workspace in which this package and Zod are installed. */
export function project(files: Files, cleanUp = onTestFinished) {
  const space = workspace({ "package.json": '{ "type": "module" }', ...files }, cleanUp);
  mkdirSync(join(space.cwd, "node_modules"), { recursive: true });
  symlinkSync(ROOT, join(space.cwd, "node_modules/cuecard"), "junction");
  symlinkSync(join(ROOT, "node_modules/zod"), join(space.cwd, "node_modules/zod"), "junction");
  return space;
}

export function overStdio(parameters: { command: string; args: string[]; cwd?: string }, capabilities = {}) {
  return connected(new StdioClientTransport({ ...parameters, stderr: "ignore" }), capabilities);
}

export function overHttp(url: string, headers = {}) {
  return connected(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
}

async function connected(transport, capabilities = {}) {
  const client = new Client({ name: "test", version: "1.0.0" }, { capabilities });
  onTestFinished(() => client.close());
  await client.connect(transport);
  return client;
}

export function watch(child, cleanUp = onTestFinished) {
  child.stdin.on("error", () => {});
  cleanUp(() => void child.kill("SIGKILL"));
  const exited = once(child, "close").then(([code]) => code);
  return { child, ...follow(child, exited) };
}

/** Whether the tests that need `program` must be skipped. In CI none is. */
export function lacks(program: string) {
  const missing = spawnSync(program, ["--version"]).status !== 0 && !process.env.CI;
  if (missing) console.warn(`Skipping the command's tests that need ${program}.`);
  return missing;
}
