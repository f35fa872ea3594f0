import { relative, sep } from "node:path";
import type { Problem } from "../../../library/index.js";
import { oneLine } from "./text.js";

/** A workflow command, by which GitHub Actions shows a problem at its line in a pull request. */
export function writeAnnotation({ id, file, line, severity, message }: Problem): string {
  const path = relative(".", file).replaceAll(sep, "/");
  return `::${severity} file=${encode(path, /[%\r\n:,]/g)},line=${line},title=${id}::${encode(message, /[%\r\n]/g)}`;
}

function encode(text: string, reserved: RegExp): string {
  return oneLine(text.replace(reserved, encodeURIComponent));
}
