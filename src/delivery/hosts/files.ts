// Small helpers for the files of a delivery.

import { hash } from "node:crypto";
import type { Contents, SharedFile } from "../../framework/share/share.js";
import { digestOf } from "../../library/formats/digest.js";
import { ancestorsOf, joinPath } from "../../library/trees/paths.js";
import type { DeliveredFile } from "./delivery.js";

export function newFile(path: string, content: string | Uint8Array): DeliveredFile {
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  return { path, digest: digestOf(bytes), size: bytes.length, bytes };
}

export function jsonFile(path: string, value: unknown): DeliveredFile {
  return newFile(path, `${JSON.stringify(value, null, 2)}\n`);
}

export function withBytes({ path, digest, size, executable }: SharedFile, contents: Contents): DeliveredFile {
  const bytes = contents.get(digest);
  if (!bytes) throw new Error(`The bytes of '${path}' were not given.`);
  return { path, digest, size, bytes, ...(executable && { executable }) };
}

export function inFolder(folder: string, files: DeliveredFile[]): DeliveredFile[] {
  return files.map((file) => ({ ...file, path: joinPath(folder, file.path) }));
}

/** The digest that a text has with LF for each CRLF. There is none if that changes nothing, or if it is no text. */
export function textDigest(bytes: Uint8Array): string | undefined {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (!buffer.includes("\r\n") || buffer.includes(0)) return undefined;
  return digestOf(Buffer.from(buffer.toString("latin1").replaceAll("\r\n", "\n"), "latin1"));
}

export function isDigest(text: unknown): text is string {
  return typeof text === "string" && /^sha256:[\da-f]{64}$/.test(text);
}

/** The path of each file, and of each folder above one. */
export function occupiedPaths(files: readonly SharedFile[]): Set<string> {
  return new Set(files.flatMap(({ path }) => [path, ...ancestorsOf(path)]));
}

export function hashInputs(inputs: unknown): string {
  return hash("sha256", JSON.stringify(inputs), "base64url");
}

/** A few characters that change when any of the files does. */
export function hashFiles(files: readonly SharedFile[]): string {
  const described = files.map(({ path, digest, executable }) => `${path}\0${digest}\0${executable}`);
  return hash("sha256", described.sort().join("\0")).slice(0, 12);
}
