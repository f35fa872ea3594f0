// The files that a prompt's text names, found with no help from a parser, since the prompt may not be a good template.

import { closestName } from "../../../framework/support/text.js";
import { matchesOf } from "../../formats/text.js";
import { nameOf, parentOf } from "../../trees/paths.js";
import type { FolderEntries, FolderEntry } from "./folder.js";
import { attachmentPaths, contentOf, fileAt, partialPaths } from "./references.js";
import type { Scope } from "./scope.js";

const NAMING_TAG = /(?:\{%-?|^)[ \t]*(attach|render)\s+["']([^"'\n]+)["']/gm;
/** A line with what is left of a tag, and one whose tag is `attach` or a slip for it. */
const TAG_LIKE = /\{%|%\}|\{\s*attach\b/;
const ATTACH_LIKE = /\{[%{]?-?\s*(?:a[atch]{3,6}|include)\b|^\s*a[atch]{3,6}\s+["']/i;
const QUOTED_OR_WORD = /["'“‘]([^"'“”‘’%{}]+)["'”’]?|[^\s"'“”‘’%{}]+/g;
/** With more names than this that lead nowhere, none is taken for a slip. */
const MOST_SLIPS = 8;

/** The files that a prompt seems to attach, itself or through partials, and the texts that were searched. */
export function seemsToAttach(
  scope: Scope,
  owner: FolderEntry,
  bytes: Buffer,
): { files: FolderEntry[]; texts: string[] } {
  const [files, texts]: [FolderEntry[], string[]] = [[], []];
  const contents = new Set([bytes]);
  for (const content of contents) {
    const text = content.toString().replaceAll("\0", "");
    texts.push(text);
    for (const [, tag, name = ""] of text.matchAll(NAMING_TAG)) {
      const paths = tag === "attach" ? attachmentPaths(owner, name) : partialPaths(owner, name);
      const file = paths.map((path) => fileAt(scope, path)).find((item) => item?.kind === "file");
      if (file && tag === "attach") files.push(file);
      else if (file) contents.add(contentOf(scope, file) ?? bytes);
    }
  }
  return { files, texts };
}

/** The files that a prompt may be meant to attach, however a tag is mistyped, and the names that lead nowhere. */
export function mayAttach(scope: Scope, owner: FolderEntry, bytes: Buffer): { files: FolderEntry[]; lost: string[] } {
  const { files, texts } = seemsToAttach(scope, owner, bytes);
  const lost = new Set<string>();
  for (const line of new Set(texts.flatMap((text) => text.split("\n")))) {
    const isAttach = ATTACH_LIKE.test(line);
    if (!isAttach && !TAG_LIKE.test(line)) continue;
    for (const { 0: bare, 1: quoted } of matchesOf(line, QUOTED_OR_WORD)) {
      const name = (quoted ?? bare).trim();
      const found = attachmentPaths(owner, name).flatMap((path) => fileAt(scope, path) ?? []);
      files.push(...found);
      if (found.length === 0 && quoted !== undefined && isAttach) lost.add(name);
    }
  }
  return { files, lost: [...lost] };
}

/** What names that lead nowhere may stand for: a file whose name is close or, failing that, all in that folder. */
export function filesLike(scope: Scope, owner: FolderEntry, lost: string[]): FolderEntry[] {
  const [files, folders] = [new Set<FolderEntry>(), new Set<FolderEntries>()];
  for (const [path] of lost.map((name) => attachmentPaths(owner, name))) {
    const name = nameOf(path ?? "");
    if (path === undefined || (name.includes(".") && !/\.m\w*$/i.test(name))) continue;
    const items = itemsBeside(scope, path) ?? (itemsBeside(scope, owner.path) as FolderEntries);
    const closest = lost.length > MOST_SLIPS ? undefined : closestName(name, [...items.keys()]);
    const close = items.get(`${name}.md`) ?? items.get(closest ?? "");
    if (close && close !== owner) files.add(close);
    else folders.add(items);
  }
  return [...files, ...[...folders].flatMap((items) => [...items.values()])];
}

export function itemsBeside({ folder }: Scope, path: string): FolderEntries | undefined {
  try {
    const parent = folder.find(parentOf(path));
    return parent?.kind === "folder" ? folder.list(parent) : undefined;
  } catch {
    return undefined;
  }
}
