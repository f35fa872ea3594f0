import { codeOf } from "../../../framework/support/errors.js";
import { isAllJson, stderrLogger } from "../../../framework/support/logger.js";
import { harmless, oneLine } from "./text.js";

// An import of this module would load worker threads too, on Node 24, at every start.
const { styleText } = process.getBuiltinModule("node:util");

export type TextStyle = "bold" | "dim" | "inverse" | "red" | "green" | "yellow" | "cyan";

// The streams are looked up at each use, since the tests run many commands in one process, each with its own.

/** Keeps stdout for results and protocol messages: whatever other code prints there goes to stderr. */
export function reserveStdout(): void {
  process.stdout.write = process.stderr.write.bind(process.stderr);
}

/** Writes to stdout. A reader that has gone, as `head` does, is no failure. */
export function print(text: string): Promise<void> {
  // The stream's own method, which `reserveStdout` hides.
  const write: typeof process.stdout.write = Object.getPrototypeOf(process.stdout).write.bind(process.stdout);
  return new Promise((resolve, reject) => {
    write(text, (error) => (error && codeOf(error) !== "EPIPE" ? reject(error) : resolve()));
  });
}

export function printLines(lines: string[]): Promise<void> {
  return print(lines.map((line) => `${line}\n`).join(""));
}

export function printJson(value: unknown): Promise<void> {
  return printLines([harmless(JSON.stringify(value, null, 2))]);
}

/** A user's text for stdout: exact in a pipe or a file, and unable to drive a terminal. */
export function verbatim(text: string): string {
  return process.stdout.isTTY ? harmless(text) : text;
}

/** One line of status on stderr. */
export function note(message: string): void {
  process.stderr.write(`${oneLine(message)}\n`);
}

/** Only a JSON log has the stack of `err`. */
export function complain(severity: "error" | "warning", message: string, err?: unknown): void {
  if (isAllJson) stderrLogger[severity === "error" ? "error" : "warn"]({ err }, message);
  else process.stderr.write(`${severityLabel(severity, process.stderr)} ${oneLine(message)}\n`);
}

export function severityLabel(severity: "error" | "warning", stream: NodeJS.WriteStream = process.stdout): string {
  return paint(severity === "error" ? "red" : "yellow", `${severity}:`, stream);
}

export function paint(style: TextStyle, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}

/** Ends the process once all is written, whatever timers and sockets a module has left open. */
export async function exit(code: number): Promise<never> {
  await Promise.allSettled([print(""), new Promise((resolve) => process.stderr.write("", resolve))]);
  return process.exit(code);
}
