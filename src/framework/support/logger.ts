import { messageOf, readOr } from "./errors.js";
import { spellOut } from "./text.js";

type LogMethod = (fields: object, message: string) => void;

/** The part of pino's interface that Cuecard calls. */
export interface Logger {
  debug: LogMethod;
  info: LogMethod;
  warn: LogMethod;
  error: LogMethod;
}

type Level = keyof Logger;

/** A logger that sends every level to one function. */
export function loggerOf(log: (level: Level, fields: object, message: string) => void): Logger {
  const at =
    (level: Level): LogMethod =>
    (fields, message) =>
      log(level, fields, message);
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}

/**
 * A logger that never throws or rejects, since logging is what a failed call does last. A line that the program's
 * logger fails on goes to stderr.
 */
export function guardedLogger(logger: Logger): Logger {
  return loggerOf(async (level, fields, message) => {
    try {
      await logger[level](fields, message);
    } catch {
      stderrLogger[level](fields, message);
    }
  });
}

/** Shows control characters as escapes, so that a caller's text can neither forge a line nor steer a terminal. */
function printable(text: string): string {
  return spellOut(text, /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu);
}

/** A field that JSON cannot hold costs only that field. */
function jsonOf(fields: object): string {
  const members = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${JSON.stringify(key)}:${readOr('"[not JSON]"', () => JSON.stringify(value) ?? null)}`);
  return `{${members.join(",")}}`;
}

export function jsonLine(level: Level, { err, ...fields }: { err?: unknown }, msg: string): string {
  const error = err === undefined ? undefined : { message: messageOf(err), stack: traceOf(err) };
  return printable(jsonOf({ level, time: Date.now(), ...fields, err: error, msg }));
}

/** Set for the whole process, since it has one stderr. */
export let isAllJson = false;

/** From now on the default logger writes problems as JSON lines too. */
export function logAllAsJson(): void {
  isAllJson = true;
}

function printProblem(level: "warn" | "error", label: string): LogMethod {
  return (given, message) => {
    if (isAllJson) return console.error(jsonLine(level, given, message));
    const { err, ...fields }: { err?: unknown } = given;
    const details = Object.keys(fields).length > 0 ? ` ${jsonOf(fields)}` : "";
    const trace = err === undefined ? [] : traceOf(err).split("\n");
    console.error([`cuecard ${label}: ${message}${details}`, ...trace].map(printable).join("\n  "));
  };
}

/** An error's stack, followed by those of its causes. */
function traceOf(thrown: unknown, causesLeft = 4): string {
  return readOr(messageOf(thrown), () => {
    if (!(thrown instanceof Error)) return messageOf(thrown);
    const { cause, stack = messageOf(thrown) } = thrown;
    return cause !== undefined && causesLeft > 0 ? `${stack}\nCaused by ${traceOf(cause, causesLeft - 1)}` : stack;
  });
}

/** Writes problems to stderr for people to read, and `info` as JSON lines for machines. */
export const stderrLogger: Logger = {
  debug: () => {},
  info: (fields, msg) => console.error(jsonLine("info", fields, msg)),
  warn: printProblem("warn", "warning"),
  error: printProblem("error", "error"),
};

/** HTTP clients hang the request's headers on their errors, so with a token about, only the scrubbed text is logged. */
export function withoutToken(error: unknown, token: string | undefined): unknown {
  if (!token) return error;
  const scrub = (text: string): string => text.replaceAll(token, "[token]");
  const scrubbed = new Error(scrub(messageOf(error)));
  scrubbed.stack = scrub(traceOf(error));
  return scrubbed;
}
