// Runs the built command in the test's own process, since starting Node takes longer than most commands do.

import { Console } from "node:console";
import { join } from "node:path";
import { PassThrough, Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { pathToFileURL } from "node:url";
import { setFlagsFromString } from "node:v8";
import { ROOT } from "../support/typescript.js";
import { follow } from "./output.js";

export const SCRIPT = join(ROOT, "dist/cli.js");

/** A variable that is `undefined` is unset. */
export type Variables = Record<string, string | undefined>;

/** These variables, and none of this process's own. */
export function only(variables: Variables): Variables {
  return { ...Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined])), ...variables };
}

interface Setting {
  cwd: string;
  env?: Variables;
  input?: string;
}

/** The command would send all later requests of this process through a proxy. */
const NO_PROXY = { HTTP_PROXY: undefined, HTTPS_PROXY: undefined, http_proxy: undefined, https_proxy: undefined };

let last: Promise<unknown> = Promise.resolve();

/** Runs take turns, since a process has one folder, one environment and one stdout. */
export function startInProcess(args: string[], setting: Setting) {
  const streams = { stdout: new PassThrough(), stderr: new PassThrough() };
  const exited = last.then(() => runNow(args, setting, streams));
  last = exited.catch(() => {});
  return follow(streams, exited);
}

async function runNow(args: string[], { cwd, env, input = "" }: Setting, { stdout, stderr }) {
  const stdin = Readable.from([Buffer.from(input)]);
  let exit: (code: number) => void;
  const exited = new Promise<number>((resolve) => {
    exit = resolve;
  });
  const undoings = [
    enter(cwd),
    setVariables({ ...env, ...NO_PROXY }),
    replace(process, { argv: [process.execPath, SCRIPT, ...args], stdin, stdout, stderr, exit }),
    // The logger writes this way. The rest of the console stays with what the test runs meanwhile.
    replace(console, { error: new Console(stderr).error }),
    // `sync` turns the optimizer off.
    () => setFlagsFromString("--turbofan"),
  ];
  try {
    // Under a new address the script runs again. What it imports stays loaded.
    await import(`${pathToFileURL(SCRIPT)}?${crypto.randomUUID()}`);
    return await exited;
  } finally {
    for (const undo of undoings) undo();
    await Promise.all([finished(stdout.end()), finished(stderr.end())]);
  }
}

// Each of these gives the function that undoes it.

function enter(folder: string) {
  const before = process.cwd();
  process.chdir(folder);
  return () => process.chdir(before);
}

function setVariables(variables: Variables) {
  const before = Object.fromEntries(Object.keys(variables).map((name) => [name, process.env[name]]));
  for (const [name, value] of Object.entries(variables)) {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  }
  return () => setVariables(before);
}

function replace(object: object, values: object) {
  const before = Object.keys(values).map((name) => [name, Object.getOwnPropertyDescriptor(object, name)]);
  Object.defineProperties(object, Object.getOwnPropertyDescriptors(values));
  return () => Object.defineProperties(object, Object.fromEntries(before));
}
