// The snapshots of one test file. They are YAML, so that a pull request shows each text line by line.

import { rmSync } from "node:fs";
import { isObject } from "../../../framework/protocol/guards.js";
import type { PromptMessage } from "../../../framework/protocol/types.js";
import { checkStored, DamagedFile, replaceFile } from "../../../framework/storage/stored.js";
import { digestOf } from "../../formats/digest.js";
import { FileError } from "../../formats/report.js";
import { decode } from "../../formats/text.js";
import { parseYaml, writeYaml } from "../../formats/yaml.js";
import { plainTranscript } from "../messages.js";

export type Snapshots = Map<string, string>;

export const SNAPSHOTS_EXTENSION = ".snap";
const VERSION = 1;
/** With its indentation, the file must stay small enough to be read. */
const MOST_BYTES = 4 * 2 ** 20;
const HEADING = "# Written by `cuecard test --update`.\n";

/** The text, and a digest of each image or other binary content, of which the text gives only the size. */
export function makeSnapshot(messages: PromptMessage[]): string {
  const binaries = messages.flatMap(({ content }) => {
    if (content.type === "resource") return "blob" in content.resource ? content.resource.blob : [];
    return "data" in content ? content.data : [];
  });
  const digests = binaries.map((data) => `(${digestOf(Buffer.from(data, "base64"))})`);
  return [plainTranscript(messages), ...digests].join("\n");
}

/** Nothing, for a damaged file, as a merge conflict leaves. Throws for one in a newer format. */
export function parseSnapshots(path: string, bytes: Uint8Array): Snapshots | undefined {
  try {
    const { snapshots } = checkStored(path, parseYaml(decode(bytes)), VERSION);
    const isWhole = isObject(snapshots) && Object.values(snapshots).every((text) => typeof text === "string");
    return isWhole ? new Map(Object.entries(snapshots as Record<string, string>)) : undefined;
  } catch (error) {
    if (error instanceof FileError || error instanceof DamagedFile) return undefined;
    throw error;
  }
}

export function writeSnapshots(path: string, snapshots: Snapshots): void {
  const size = [...snapshots].flat().reduce((sum, text) => sum + Buffer.byteLength(text), 0);
  if (size > MOST_BYTES) throw new Error("the snapshots of one test file may hold at most 4 MiB; split it");
  const sorted = Object.fromEntries([...snapshots].sort(([a], [b]) => (a < b ? -1 : 1)));
  if (snapshots.size === 0) rmSync(path, { force: true });
  else replaceFile(path, HEADING + writeYaml({ version: VERSION, snapshots: sorted }, { isUnfolded: true }));
}
