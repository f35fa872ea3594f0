// With --log-calls a collector reads stderr, so every line there is JSON, whoever writes it.

import { isObject } from "../../../framework/protocol/guards.js";
import { messageOf } from "../../../framework/support/errors.js";
import { jsonLine, logAllAsJson, stderrLogger } from "../../../framework/support/logger.js";

type Write = (chunk: string | Uint8Array, ...rest: unknown[]) => boolean;

export function logOnlyJson(): void {
  logAllAsJson();
  // A module's own output, and Node's warnings, come this way.
  const write = process.stderr.write.bind(process.stderr) as Write;
  const writeJson: Write = (chunk, ...rest) => {
    const text = (typeof chunk === "string" ? chunk : Buffer.from(chunk).toString()).trimEnd();
    const lines = text.split("\n").every(isJsonObject) ? text : jsonLine("info", {}, text);
    return write(
      text && `${lines}\n`,
      rest.find((each) => typeof each === "function"),
    );
  };
  process.stderr.write = writeJson;

  // Node would print the error past the stream.
  process.on("uncaughtException", (err) => {
    if (process.listenerCount("uncaughtException") > 1) return;
    stderrLogger.error({ err }, messageOf(err));
    process.exit(1);
  });
}

function isJsonObject(line: string): boolean {
  try {
    return isObject(JSON.parse(line));
  } catch {
    return false;
  }
}
