import { getMimeType, mimes } from "hono/utils/mime";
import { isText } from "./text.js";

const TYPES = {
  ...mimes,
  flac: "audio/flac",
  m4a: "audio/mp4",
  markdown: "text/markdown",
  md: "text/markdown",
  ogg: "audio/ogg",
  py: "text/x-python",
  sh: "text/x-shellscript",
  ts: "text/x-typescript",
  wav: "audio/wav",
  yaml: "application/yaml",
  yml: "application/yaml",
};

export function mediaTypeOf(name: string, bytes: Buffer): string {
  return getMimeType(name, TYPES)?.split(";")[0] ?? (isText(bytes) ? "text/plain" : "application/octet-stream");
}

export function encodePath(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/");
}
