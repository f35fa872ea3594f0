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

/** The path of each file, and of each folder above one. */
export function occupiedPaths(files: readonly SharedFile[]): Set<string> {
  return new Set(files.flatMap(({ path }) => [path, ...ancestorsOf(path)]));
}

export function fingerprintOf(inputs: unknown): string {
  return hash("sha256", JSON.stringify(inputs), "base64url");
}

/** A few characters that change when any of the files does. */
export function versionOf(files: readonly SharedFile[]): string {
  const described = files.map(({ path, digest, executable }) => `${path}\0${digest}\0${executable}`);
  return hash("sha256", described.sort().join("\0")).slice(0, 12);
}
