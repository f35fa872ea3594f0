import { EventEmitter, once } from "node:events";

/** Gathers what a command prints. `exited` gives its exit code, once both streams have ended. */
export function follow(streams, exited: Promise<number>) {
  const output = { stdout: "", stderr: "" };
  const events = new EventEmitter();
  for (const name of ["stdout", "stderr"]) {
    streams[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
      events.emit("output");
    });
  }
  const ended = exited.then((code) => ({ code, ...output }));

  /** The first match of `pattern` in what the command prints. */
  async function until(pattern: RegExp): Promise<string> {
    for (let running = true; ; ) {
      const match = pattern.exec(output.stdout + output.stderr);
      if (match) return match[0];
      if (!running) throw new Error(`The command ended without printing ${pattern}:\n${output.stderr}`);
      running = await Promise.race([once(events, "output").then(() => true), ended.then(() => false)]);
    }
  }
  return { output, ended, until };
}
