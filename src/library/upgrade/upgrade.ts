// Brings a library that was written for Cuecard 0.1 under today's rules of access.

import { readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../../framework/storage/stored.js";
import { describeProblem, isError, type Problem } from "../formats/report.js";
import { decode } from "../formats/text.js";
import { writeFlowKey, writeFlowYaml } from "../formats/yaml.js";
import { MANIFEST, parseManifest } from "../reader/manifest/manifest.js";
import { readTarget } from "../reader/read-target.js";
import type { Snapshot } from "../reader/snapshot.js";
import type { MirrorOptions } from "../trees/git/options.js";
import { findAdditions, findMisnamedSkills, OWN_FOLDER } from "./additions.js";
import { listDifferences } from "./differences.js";
import { withKey } from "./edit-yaml.js";

export interface Upgrade {
  /** What has been added to the manifest, a line each. */
  added: string[];
  /** What people may now get otherwise than before. */
  differences: string[];
  errors: Problem[];
  hasManifest: boolean;
}

/** A key for the manifest, and the keys of the map that it goes into. */
interface NewKey {
  under: string[];
  key: string;
  value: unknown;
}

const BYTE_ORDER_MARK = "\uFEFF";

export async function upgradeLibrary(folder: string, options: MirrorOptions): Promise<Upgrade> {
  const read = async (): Promise<Snapshot> => (await readTarget(folder, { ...options, thorough: true })).snapshot;
  const before = await read();
  const { manifest, failure } = before.origin;
  if (failure) throw new Error(describeProblem({ ...failure, file: join(folder, failure.file) }));

  const ownName = /^\p{L}[\p{L}\p{N}_-]*$/u.exec(before.library.sources[0]?.name ?? "")?.[0] ?? "all";
  const newKeys = findNewKeys(before, ownName);
  if (newKeys.length > 0) {
    const path = join(folder, MANIFEST);
    if (manifest) editManifest(realpathSync(path), newKeys);
    else
      replaceFile(path, withKeys(`sources:\n  ${writeFlowKey(ownName)}:\n    path: .\n    prefix: false\n`, newKeys));
  }

  const after = newKeys.length > 0 ? await read() : before;
  return {
    added: newKeys.map(({ under, key, value }) => `${[...under, key].join(".")}: ${writeFlowYaml(value)}`),
    differences: listDifferences(after),
    errors: after.report.problems.filter(isError),
    hasManifest: after.origin.manifest !== undefined,
  };
}

/** `ownName` is for the library's own folder, if it has no sources yet. */
function findNewKeys(snapshot: Snapshot, ownName: string): NewKey[] {
  const { manifest, tree, missingEntries } = snapshot.origin;
  const entries = [...missingEntries, ...findMisnamedSkills(snapshot)];
  // A plain folder gets a manifest only for the sake of `restrict`.
  if (!manifest && entries.length === 0) return [];

  const sources = manifest?.sources ?? { [ownName]: OWN_FOLDER };
  const newKeys: NewKey[] = manifest && !manifest.sources ? [{ under: [], key: "sources", value: sources }] : [];
  const add = (under: string[], values: object): void => {
    for (const [key, value] of Object.entries(values)) newKeys.push({ under, key, value });
  };
  for (const [name, spec] of Object.entries(sources)) {
    const own = manifest?.sources ? entries.filter(({ source }) => source === name) : entries;
    const { restrict, ...others } = findAdditions(tree, spec, own);
    add(["sources", name], others);
    if (restrict && spec.restrict) add(["sources", name, "restrict"], restrict);
    else if (restrict) add(["sources", name], { restrict });
  }
  return newKeys;
}

/** It keeps its mode, its line ends and its byte order mark. */
function editManifest(path: string, newKeys: NewKey[]): void {
  const bytes = readFileSync(path);
  let text = withKeys(decode(bytes), newKeys);
  if (bytes.includes("\r\n")) text = text.replaceAll("\n", "\r\n");
  if (bytes.toString().startsWith(BYTE_ORDER_MARK)) text = BYTE_ORDER_MARK + text;
  replaceFile(path, text, statSync(path).mode);
}

/** Throws rather than give a manifest that cannot be read. */
function withKeys(manifest: string, newKeys: NewKey[]): string {
  const text = newKeys.reduce((edited, { under, key, value }) => withKey(edited, under, key, value), manifest);
  parseManifest(Buffer.from(text));
  return text;
}
